"""The kinds of random track, from which `cornracer.track.generator` chooses."""
