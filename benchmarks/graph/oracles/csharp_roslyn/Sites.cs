using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

// Calls, constructions and attributes. A method group or a property counts for precision alone.
static class Sites
{
    public static IEnumerable<object> Of(SemanticModel model)
    {
        var seen = new HashSet<SyntaxToken>();
        foreach (var node in model.SyntaxTree.GetRoot().DescendantNodes())
        {
            var name = node switch
            {
                InvocationExpressionSyntax invocation => LastName(invocation.Expression),
                ObjectCreationExpressionSyntax creation => LastName(creation.Type),
                ImplicitObjectCreationExpressionSyntax creation => creation.NewKeyword,
                ConstructorInitializerSyntax initializer => initializer.ThisOrBaseKeyword,
                PrimaryConstructorBaseTypeSyntax primary => LastName(primary.Type),
                AttributeSyntax attribute => LastName(attribute.Name),
                SimpleNameSyntax simple => simple.Identifier,
                _ => default,
            };
            if (name == default || !seen.Add(name))
                continue;
            var symbol = model.GetSymbolInfo(node).Symbol;
            var call = node is not SimpleNameSyntax;
            if (!call && symbol is not (IMethodSymbol or IPropertySymbol))
                continue;
            if (node is InvocationExpressionSyntax && symbol is IMethodSymbol { MethodKind: MethodKind.DelegateInvoke })
                symbol = Holder(name, model);
            if (call && model.GetOperation(node) is IFunctionPointerInvocationOperation pointer)
                symbol = (pointer.Target as IMemberReferenceOperation)?.Member;
            var bound = symbol is not (null or ILocalSymbol or IParameterSymbol);
            yield return new
            {
                file = model.SyntaxTree.FilePath,
                line = Oracle.Line(name.GetLocation()),
                name = name.ValueText,
                targets = bound ? Declarations(symbol).SelectMany(Oracle.Places) : [],
                bound,
                call,
            };
        }
    }

    static SyntaxToken LastName(ExpressionSyntax expression) => expression switch
    {
        SimpleNameSyntax simple => simple.Identifier,
        QualifiedNameSyntax qualified => qualified.Right.Identifier,
        AliasQualifiedNameSyntax qualified => qualified.Name.Identifier,
        MemberAccessExpressionSyntax access => access.Name.Identifier,
        MemberBindingExpressionSyntax binding => binding.Name.Identifier,
        _ => default,
    };

    // The variable whose delegate is called. `handler.Invoke()` names none.
    static ISymbol Holder(SyntaxToken name, SemanticModel model) =>
        model.GetSymbolInfo(name.Parent).Symbol is var holder and not IMethodSymbol ? holder : null;

    static IEnumerable<ISymbol> Declarations(ISymbol symbol)
    {
        if (symbol is not IMethodSymbol method)
            return [symbol];
        if (method.MethodKind == MethodKind.Constructor)
            return [method, method.ContainingType];
        method = method.ReducedFrom ?? method;
        return method.PartialImplementationPart is { } body ? [method, body] : [method];
    }
}
