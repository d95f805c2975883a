"""chat, heartbeat, cron, approvals and refresh."""
