"""Step 4: scores the candidates of steps 2 and 3 by their signals, and puts their owners in order."""
