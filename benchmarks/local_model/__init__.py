"""A small real model, served on loopback by llama.cpp, and the gate run against it."""
