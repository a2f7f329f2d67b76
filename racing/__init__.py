"""Running a race, hosted or over UDP."""
