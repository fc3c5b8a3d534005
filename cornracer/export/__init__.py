"""What Corn Racer hands to other programs: a stand-alone driver, its ROS package, a race line."""
