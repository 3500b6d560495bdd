"""Checking the packets that agents hand each other, and producing them."""
