"""The geometry that finds a road, and the line along its middle, in a picture, map or drawing."""
