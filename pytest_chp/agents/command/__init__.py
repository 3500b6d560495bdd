"""An unchanged program as the agent, behind a loopback proxy."""
