"""forget, sync and doctor."""
