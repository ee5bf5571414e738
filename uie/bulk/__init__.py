"""Running a model over files, in one process or on a cluster."""
