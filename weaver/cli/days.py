"""today, yesterday, recent and checkpoint."""
