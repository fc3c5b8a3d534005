"""What screens are built from: base classes, widgets and dialogs."""
