"""The claim audit: is each thing that the agent said borne out by the evidence that it had?"""
