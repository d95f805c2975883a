"""Weaver's own small agent: chat, its tools and their safety gate, heartbeat, cron and web refresh."""
