"""The home screen and its menus."""
