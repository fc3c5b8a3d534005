"""Fitness functions: from the results of a trial to one number for each car."""
