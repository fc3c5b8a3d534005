"""The pencil-and-paper race with unreliable controls, solved exactly."""
