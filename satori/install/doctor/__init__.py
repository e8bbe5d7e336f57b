"""`satori doctor`: it reads and tries the set-up, and changes nothing."""
