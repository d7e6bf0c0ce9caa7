"""Typed settings, from config.toml and from `MICROCAST_SECTION__KEY` variables."""

from microcast.config.settings import Settings, load_settings

__all__ = ["Settings", "load_settings"]
