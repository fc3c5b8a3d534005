"""The simulator: one compiled step that driving, replay, training and racing all call."""
