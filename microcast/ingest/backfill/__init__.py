"""Fetching the past. What is left to do follows from what the store holds, so any attempt can be broken off."""
