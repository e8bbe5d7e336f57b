"""One folder for each protocol. A front end decodes a request, calls `satori.api` and renders the reply."""
