"""The service as a folder that runs with no Python."""
