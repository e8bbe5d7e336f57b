import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.lang.model.util.*;
import javax.tools.*;

/**
 * Prints what javac binds each call to, as rows of tab-separated fields. The files to compile come on standard input.
 * A third-party library may be missing: calls that depend on one are reported as unbound.
 */
public final class Oracle {
    private static final List<String> OPTIONS =
            List.of("-proc:none", "-XDshould-stop.ifError=FLOW", "-Xmaxerrs", "1000000", "-nowarn", "-cp", "");
    private static final String SKIPPED = "//[^\\n]*|/\\*.*?\\*/|";

    private final PrintStream out =
            new PrintStream(new BufferedOutputStream(System.out), false, StandardCharsets.UTF_8);
    private final Path root = Path.of("").toAbsolutePath();
    private final Map<Element, String> places = new LinkedHashMap<>();
    private final Trees trees;
    private final Elements elements;
    private final Types types;

    private Oracle(JavacTask task) {
        trees = Trees.instance(task);
        elements = task.getElements();
        types = task.getTypes();
    }

    public static void main(String[] arguments) throws IOException {
        List<String> names = new String(System.in.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        DiagnosticListener<JavaFileObject> ignoring = diagnostic -> {};
        StandardJavaFileManager files = compiler.getStandardFileManager(ignoring, null, StandardCharsets.UTF_8);
        JavacTask task = (JavacTask)
                compiler.getTask(null, files, ignoring, OPTIONS, null, files.getJavaFileObjectsFromStrings(names));
        Iterable<? extends CompilationUnitTree> units = task.parse();
        task.analyze();
        new Oracle(task).report(units);
    }

    private void report(Iterable<? extends CompilationUnitTree> units) throws IOException {
        for (CompilationUnitTree unit : units) new Definitions(unit).scan(unit, null);
        for (CompilationUnitTree unit : units) new Sites(unit).scan(unit, null);
        for (Element element : places.keySet()) {
            if (element instanceof TypeElement type) reportOverrides(type);
        }
        out.flush();
    }

    /** An inherited method counts too, where it implements an interface that only the subclass names. */
    private void reportOverrides(TypeElement type) {
        Map<Name, List<ExecutableElement>> byName = new HashMap<>();
        for (TypeElement ancestor : ancestors(type, new LinkedHashSet<>())) {
            for (ExecutableElement method : ElementFilter.methodsIn(ancestor.getEnclosedElements())) {
                if (places.containsKey(method)) {
                    byName.computeIfAbsent(method.getSimpleName(), name -> new ArrayList<>()).add(method);
                }
            }
        }
        for (List<ExecutableElement> methods : byName.values()) {
            for (ExecutableElement method : methods) {
                for (ExecutableElement base : methods) {
                    if (elements.overrides(method, base, type)) row("override", places.get(method), places.get(base));
                }
            }
        }
    }

    private Set<TypeElement> ancestors(TypeElement type, Set<TypeElement> found) {
        if (found.add(type)) {
            for (TypeMirror base : types.directSupertypes(type.asType())) {
                if (types.asElement(base) instanceof TypeElement ancestor) ancestors(ancestor, found);
            }
        }
        return found;
    }

    private static boolean isMissing(TypeMirror type) {
        if (type instanceof ArrayType array) return isMissing(array.getComponentType());
        return type != null && (type.getKind() == TypeKind.ERROR
                || type instanceof DeclaredType named && named.getTypeArguments().stream().anyMatch(Oracle::isMissing));
    }

    private void row(String... fields) {
        out.println(String.join("\t", fields));
    }

    private abstract class FileScanner extends TreePathScanner<Void, Void> {
        final CompilationUnitTree unit;
        final String file;
        final CharSequence text;

        FileScanner(CompilationUnitTree unit) throws IOException {
            this.unit = unit;
            file = root.relativize(Path.of(unit.getSourceFile().toUri())).toString();
            text = unit.getSourceFile().getCharContent(true);
        }

        long start(Tree tree) {
            return trees.getSourcePositions().getStartPosition(unit, tree);
        }

        /** Negative for a tree that the compiler made up, and for none. */
        long end(Tree tree) {
            return tree == null ? -1 : trees.getSourcePositions().getEndPosition(unit, tree);
        }

        String place(long offset) {
            return file + "\t" + unit.getLineMap().getLineNumber(offset);
        }

        Element element() {
            return trees.getElement(getCurrentPath());
        }
    }

    private final class Definitions extends FileScanner {
        Definitions(CompilationUnitTree unit) throws IOException {
            super(unit);
        }

        @Override
        public Void visitClass(ClassTree tree, Void unused) {
            if (tree.getSimpleName().isEmpty()) {
                places.put(element(), "");
            } else {
                define("type", tree.getSimpleName(), Math.max(start(tree), end(tree.getModifiers())));
            }
            return super.visitClass(tree, unused);
        }

        @Override
        public Void visitMethod(MethodTree tree, Void unused) {
            if (end(tree) >= 0) {
                Tree owner = getCurrentPath().getParentPath().getLeaf();
                Name name = tree.getReturnType() == null ? ((ClassTree) owner).getSimpleName() : tree.getName();
                long afterModifiers = Math.max(start(tree), end(tree.getModifiers()));
                define("function", name, Math.max(afterModifiers, end(tree.getReturnType())));
            }
            return super.visitMethod(tree, unused);
        }

        @Override
        public Void visitVariable(VariableTree tree, Void unused) {
            if (element() != null && element().getEnclosingElement() instanceof TypeElement type) {
                for (RecordComponentElement component : type.getRecordComponents()) {
                    if (component.getSimpleName().equals(tree.getName()) && component.getAccessor() != null) {
                        places.putIfAbsent(component.getAccessor(), place(find(tree.getName(), start(tree))));
                    }
                }
            }
            return super.visitVariable(tree, unused);
        }

        private void define(String kind, Name name, long from) {
            String place = place(find(name, from));
            places.put(element(), place);
            row("defined", place, name.toString(), kind);
        }

        /** The tree API does not say where a declaration's name is. */
        private long find(Name name, long from) {
            String word = "(?<![\\w$])(" + Pattern.quote(name.toString()) + ")(?![\\w$])";
            Matcher matcher = Pattern.compile(SKIPPED + word, Pattern.DOTALL).matcher(text);
            matcher.region((int) from, text.length());
            while (matcher.find()) {
                if (matcher.group(1) != null) return matcher.start();
            }
            return from;
        }
    }

    private final class Sites extends FileScanner {
        Sites(CompilationUnitTree unit) throws IOException {
            super(unit);
        }

        @Override
        public Void visitMethodInvocation(MethodInvocationTree tree, Void unused) {
            if (end(tree) >= 0) site(tree.getMethodSelect(), element(), "call");
            return super.visitMethodInvocation(tree, unused);
        }

        @Override
        public Void visitNewClass(NewClassTree tree, Void unused) {
            boolean anonymous = tree.getClassBody() != null;
            if (getCurrentPath().getParentPath().getLeaf() instanceof VariableTree variable && isEnumConstant()) {
                long offset = Math.max(start(variable), end(variable.getModifiers()) + 1);
                site(offset, variable.getName(), anonymous ? superConstructor(tree) : element(), null, "named");
            } else {
                Tree name = tree.getIdentifier();
                Element type = trees.getElement(new TreePath(getCurrentPath(), name));
                site(name, anonymous ? superConstructor(tree) : element(), anonymous ? type : null, "call");
            }
            return super.visitNewClass(tree, unused);
        }

        @Override
        public Void visitAnnotation(AnnotationTree tree, Void unused) {
            Tree name = tree.getAnnotationType();
            site(name, trees.getElement(new TreePath(getCurrentPath(), name)), "call");
            return super.visitAnnotation(tree, unused);
        }

        @Override
        public Void visitMemberReference(MemberReferenceTree tree, Void unused) {
            boolean constructs = tree.getMode() == MemberReferenceTree.ReferenceMode.NEW;
            if (constructs) site(tree.getQualifierExpression(), element(), "named");
            else site(end(tree) - 1, tree.getName(), element(), null, "named");
            return super.visitMemberReference(tree, unused);
        }

        /** A missing type suits every other, so the compiler's choice among overloads then means nothing. */
        private boolean isArbitrary(Element target) {
            Tree call = getCurrentPath().getLeaf();
            List<? extends ExpressionTree> arguments = call instanceof MethodInvocationTree method
                    ? method.getArguments()
                    : call instanceof NewClassTree creation ? creation.getArguments() : List.of();
            List<TypeMirror> involved = new ArrayList<>();
            for (Tree argument : arguments) involved.add(trees.getTypeMirror(new TreePath(getCurrentPath(), argument)));
            if (target.asType() instanceof ExecutableType method) involved.addAll(method.getParameterTypes());
            return involved.stream().anyMatch(Oracle::isMissing)
                    && target.getEnclosingElement().getEnclosedElements().stream()
                            .anyMatch(other -> other != target && other.getSimpleName().equals(target.getSimpleName()));
        }

        private boolean isEnumConstant() {
            Element variable = trees.getElement(getCurrentPath().getParentPath());
            return variable != null && variable.getKind() == ElementKind.ENUM_CONSTANT;
        }

        /** An anonymous class has a made-up constructor, which only calls the one that the source means. */
        private Element superConstructor(NewClassTree tree) {
            for (Tree member : tree.getClassBody().getMembers()) {
                if (member instanceof MethodTree method && method.getReturnType() == null && method.getBody() != null) {
                    for (StatementTree statement : method.getBody().getStatements()) {
                        if (statement instanceof ExpressionStatementTree call) {
                            return trees.getElement(new TreePath(getCurrentPath(), call.getExpression()));
                        }
                    }
                }
            }
            return null;
        }

        private void site(Tree name, Element target, String use) {
            site(name, target, null, use);
        }

        private void site(Tree name, Element target, Element type, String use) {
            if (name instanceof ParameterizedTypeTree generic) site(generic.getType(), target, type, use);
            else if (name instanceof AnnotatedTypeTree noted) site(noted.getUnderlyingType(), target, type, use);
            else if (name instanceof MemberSelectTree dot) site(end(name) - 1, dot.getIdentifier(), target, type, use);
            else if (name instanceof IdentifierTree word) site(start(name), word.getName(), target, type, use);
        }

        private void site(long offset, Name name, Element target, Element type, String use) {
            if (offset < 0) return;
            boolean bound = target != null && !isMissing(target.asType()) && !isArbitrary(target);
            List<String> fields =
                    new ArrayList<>(List.of("site", place(offset), name.toString(), use, bound ? "bound" : ""));
            if (bound) {
                Element owner = target.getKind() == ElementKind.CONSTRUCTOR ? target.getEnclosingElement() : null;
                for (Element element : new LinkedHashSet<>(Arrays.asList(target, owner, type))) {
                    if (element != null && !places.getOrDefault(element, "").isEmpty()) fields.add(places.get(element));
                }
            }
            row(fields.toArray(String[]::new));
        }
    }
}
