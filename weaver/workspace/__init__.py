"""Where a workspace's files are, its settings, its clock, and who may see what."""
