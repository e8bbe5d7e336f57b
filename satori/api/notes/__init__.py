"""The operations on notes and leases. A host imports none of this until memory is used."""
