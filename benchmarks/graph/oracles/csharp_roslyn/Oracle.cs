// Prints what Roslyn says about the repository in its argument, as a Truth record.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

static class Oracle
{
    static void Main(string[] args)
    {
        var trees = Directory.EnumerateFiles(args[0], "*.cs", SearchOption.AllDirectories).Order()
            .Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), path: Path.GetRelativePath(args[0], path)))
            .ToList();
        var libraries = Directory.EnumerateFiles(Path.GetDirectoryName(typeof(object).Assembly.Location), "*.dll")
            .Select(path => MetadataReference.CreateFromFile(path));
        var options = new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true);
        var compilation = CSharpCompilation.Create("subject", trees, libraries, options);
        var models = trees.Select(tree => compilation.GetSemanticModel(tree)).ToList();
        var declared = models.SelectMany(Declared).ToList();
        Console.Write(JsonSerializer.Serialize(new
        {
            oracle = "Roslyn " + typeof(Compilation).Assembly.GetName().Version.ToString(2),
            files = trees.Select(tree => tree.FilePath),
            sites = models.SelectMany(Sites.Of),
            defined = declared.SelectMany(symbol => symbol.Locations.Select(at => new
            {
                file = at.SourceTree.FilePath,
                line = Line(at),
                name = symbol is IMethodSymbol { MethodKind: MethodKind.Constructor }
                    ? symbol.ContainingType.Name
                    : symbol.Name.Split('.')[^1],
                kind = symbol is ITypeSymbol ? "type" : "function",
            })),
            overrides = declared.OfType<INamedTypeSymbol>().SelectMany(Overrides)
                .SelectMany(pair => from own in Places(pair.Own) from other in Places(pair.Other) select new[] { own, other }),
            unseen = trees.SelectMany(Disabled),
        }));
    }

    public static int Line(Location at) => at.GetLineSpan().StartLinePosition.Line + 1;

    public static IEnumerable<object[]> Places(ISymbol symbol) =>
        symbol.OriginalDefinition.Locations.Where(at => at.IsInSource)
            .Select(at => new object[] { at.SourceTree.FilePath, Line(at) });

    static IEnumerable<ISymbol> Declared(SemanticModel model) =>
        model.SyntaxTree.GetRoot().DescendantNodes()
            .Where(node => node is BaseTypeDeclarationSyntax or DelegateDeclarationSyntax or MethodDeclarationSyntax
                or ConstructorDeclarationSyntax or LocalFunctionStatementSyntax)
            .Select(node => model.GetDeclaredSymbol(node));

    static IEnumerable<(ISymbol Own, ISymbol Other)> Overrides(INamedTypeSymbol type)
    {
        foreach (var member in type.GetMembers())
            foreach (var overridden in Overridden(member))
                yield return (member, overridden);
        foreach (var wanted in type.AllInterfaces.SelectMany(implemented => implemented.GetMembers()))
        {
            if (type.FindImplementationForInterfaceMember(wanted) is not { } implementation)
                continue;
            yield return (implementation, wanted);
            foreach (var member in type.GetMembers().Where(own => Overridden(own).Contains(implementation, SymbolEqualityComparer.Default)))
                yield return (member, wanted);
        }
    }

    static IEnumerable<ISymbol> Overridden(ISymbol member)
    {
        while ((member = (member as IMethodSymbol)?.OverriddenMethod ?? (ISymbol)(member as IPropertySymbol)?.OverriddenProperty) != null)
            yield return member;
    }

    static IEnumerable<object[]> Disabled(SyntaxTree tree) =>
        from trivia in tree.GetRoot().DescendantTrivia()
        where trivia.IsKind(SyntaxKind.DisabledTextTrivia)
        let span = trivia.GetLocation().GetLineSpan()
        select new object[] { tree.FilePath, span.StartLinePosition.Line + 1, span.EndLinePosition.Line };
}
