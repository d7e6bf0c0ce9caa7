"""Servers and MQTT: uploads come in, and the forecast goes out."""
