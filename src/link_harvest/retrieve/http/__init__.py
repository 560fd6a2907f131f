"""Sends single HTTP requests over aiohttp."""
