"""Installers for the two host plugins and for the background service."""
