"""What Django's metaclass and descriptors add to models: managers, querysets and the fields that relate them.

Django may be a library outside the repository, or be the repository itself. In the second case its classes are found
by their paths, and their methods are targets like any others. Every answer is marked as a guess.
"""
