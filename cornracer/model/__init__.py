"""Plain data: cars, lasers, autopilots and driving conditions."""
