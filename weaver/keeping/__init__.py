"""Owning the memory: forgetting, the vault, sync, import and export, and the doctor."""
