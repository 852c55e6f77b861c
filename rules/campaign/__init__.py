"""Keeps characters between fights: what lasts of one, and awards, advances, rests and acts."""
