"""Work that runs by itself: the watcher and schedules."""
