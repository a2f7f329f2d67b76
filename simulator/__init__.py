"""Stock TORCS hosted in a worker process, with SCR's sensors and server, and as an environment."""

from .env_registration import register_with_gymnasium

register_with_gymnasium()
