"""PostgreSQL's own regression suite, compared with jit off and with everything compiled."""
