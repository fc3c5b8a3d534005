"""The screen that shows an evolution, and the dialog that sets one up."""
