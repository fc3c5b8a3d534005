"""The compiled core: one step that driving, replay, training and the live view all call."""
