"""The reader of JavaScript and TypeScript: a chain of classes, from `types` to `reader`."""
