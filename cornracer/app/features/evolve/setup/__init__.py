"""The dialogs that set up a new run, and change one as it goes."""
