"""The screens on which cars are listed, copied and edited."""
