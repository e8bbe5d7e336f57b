<?php
// Prints the definitions and the call sites of each file that standard input names, as a line of JSON.
require 'PhpParser/autoload.php';

use PhpParser\{Lexer, Node, NodeFinder, NodeTraverser, NodeVisitor, ParserFactory};
use PhpParser\Node\{Expr, Scalar, Stmt};

function named(Node $node): array
{
    return ['name' => (string) $node->name, 'line' => $node->name->getStartLine(), 'start' => $node->getStartLine()];
}

function type_of(Stmt\ClassLike $node): array
{
    $extends = $node->extends ?? [];
    $bases = array_merge(
        ...array_column($node->getTraitUses(), 'traits'),
        ...[is_array($extends) ? $extends : [$extends], $node->implements ?? []],
    );
    return [
        'qualified' => (string) ($node->namespacedName ?? ''),
        'own' => $node->name ? named($node) : null,
        'bases' => array_map('strval', $bases),
        'methods' => array_map('named', $node->getMethods()),
    ];
}

/** Returns a site's kind, name and line, and the line on which PHP runs it. */
function site_of(Node $node): ?array
{
    if ($node instanceof Expr\Array_) {
        $last = count($node->items) === 2 ? $node->items[1]?->value : null;
        return $last instanceof Scalar\String_ ? ['other', $last->value, $last->getStartLine(), 0] : null;
    }
    if (!$node instanceof Expr\CallLike) {
        return null;
    }
    $is_new = $node instanceof Expr\New_;
    $name = $is_new ? $node->class : $node->name;
    if (!$name instanceof Node\Name && !$name instanceof Node\Identifier) {
        $variable = $name instanceof Expr\Variable && is_string($name->name) ? $name->name : '';
        return ['other', $variable, $name->getStartLine(), 0];
    }
    $last = $name instanceof Node\Name ? $name->getLast() : (string) $name;
    $kind = $node->isFirstClassCallable() ? 'other' : ($is_new ? 'new' : 'call');
    return [$kind, $last, $name->getStartLine(), ($is_new ? $node : $name)->getStartLine()];
}

$parser = (new ParserFactory())->create(ParserFactory::PREFER_PHP7, new Lexer\Emulative());
$finder = new NodeFinder();
foreach (file('php://stdin', FILE_IGNORE_NEW_LINES) as $file) {
    $names = new NodeTraverser();
    $names->addVisitor(new NodeVisitor\NameResolver());
    try {
        $tree = $names->traverse($parser->parse(file_get_contents($file)));
    } catch (PhpParser\Error) {
        continue;
    }
    echo json_encode([
        'file' => $file,
        'types' => array_map('type_of', $finder->findInstanceOf($tree, Stmt\ClassLike::class)),
        'functions' => array_map('named', $finder->findInstanceOf($tree, Stmt\Function_::class)),
        'sites' => array_values(array_filter(array_map('site_of', $finder->findInstanceOf($tree, Expr::class)))),
    ], JSON_INVALID_UTF8_SUBSTITUTE), "\n";
}
