"""Stock TORCS hosted in a worker process, with SCR's sensors and server."""
