"""The screens, in one folder for each group. The folders do not import each other."""
