"""The list of saved autopilots and runs."""
