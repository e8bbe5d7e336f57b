// Type-checks the files named on standard input, and prints what they define and call as rows with tabs.

import scala.reflect.internal.util.Position
import scala.tools.nsc.reporters.Reporter
import scala.tools.nsc.{Global, Settings}

/** Prints the line of each error and carries on, since a subject's libraries may be missing. */
class Tolerant extends Reporter {
  override def hasErrors = false
  protected def info0(pos: Position, message: String, severity: Severity, force: Boolean): Unit =
    if (severity == ERROR && pos.isDefined) println(s"error\t${pos.source.path}\t${pos.line}")
}

object Oracle {
  def main(arguments: Array[String]): Unit = {
    val files = scala.io.Source.stdin.getLines.toList
    val settings = new Settings
    settings.processArgumentString("-usejavacp -nowarn -encoding UTF-8 -Ystop-after:typer -Ymacro-expand:none")
    new Rows(new Global(settings, new Tolerant), files.toSet).print()
  }
}

class Rows(val global: Global, files: Set[String]) {
  import global._

  def print(): Unit = {
    val run = new Run
    run.compile(files.toList.sorted)
    for (unit <- run.units if !unit.isJava) exitingTyper(Walk.traverse(unit.body))
  }

  private def row(fields: Any*): Unit = println(fields.mkString("\t"))

  private def at(pos: Position): String = s"${pos.source.path}\t${pos.line}"

  private def place(symbol: Symbol): List[String] =
    if (symbol.pos.isDefined && files(symbol.pos.source.path)) List(at(symbol.pos)) else Nil

  /** Tells whether the source has this name here. Implicit arguments and what `for` stands for have none. */
  private def spells(pos: Position, name: String): Boolean = pos.isDefined && {
    val text = new String(pos.source.content.slice(pos.point, pos.point + name.length + 1))
    text == "`" + name || text.startsWith(name) && !(name.last.isLetterOrDigit && text.drop(name.length).exists(_.isLetterOrDigit))
  }

  private def site(pos: Position, name: String, isCall: Boolean, targets: List[Symbol], isBound: Boolean = true): Unit =
    if (pos.isDefined) {
      val fields = List("site", at(pos), name, if (isCall) "call" else "", if (isBound) "bound" else "")
      row(fields ++ targets.flatMap(place).distinct: _*)
    }

  private def isWritten(symbol: Symbol): Boolean = symbol.isMethod && !symbol.isAccessor && !symbol.isSynthetic

  private def made(constructor: Symbol): List[Symbol] =
    if (constructor.isPrimaryConstructor) List(constructor.owner) else List(constructor, constructor.owner)

  private object Walk extends Traverser {
    override def traverse(tree: Tree): Unit = tree match {
      case definition: DefDef if definition.symbol.isSynthetic && !definition.symbol.hasDefault => ()
      case definition: MemberDef =>
        define(definition)
        super.traverse(tree)
      case Select(New(written), _) =>
        if (tree.symbol != null && tree.symbol.isConstructor && !tree.isErroneous) construct(written.pos, tree.symbol)
        else site(written.pos, written.toString, isCall = true, Nil, isBound = false)
      case Apply(Select(_: Super, nme.CONSTRUCTOR), given) =>
        // A base with arguments is a call. Its position is the arguments', so the line is taken from the template.
        given.foreach(traverse)
      case Template(parents, _, body) =>
        inherit(parents, body)
        super.traverse(tree)
      case Select(_: This, nme.CONSTRUCTOR) => site(tree.pos, "this", isCall = true, made(tree.symbol))
      case UnApply(function, patterns) =>
        extract(treeInfo.dissectApplied(function).core)
        patterns.foreach(traverse)
      case Select(owner, nme.apply) if !spells(tree.pos, "apply") && !tree.isErroneous =>
        apply(owner, tree)
        traverse(owner)
      case reference: RefTree if tree.isTerm && tree.symbol != null =>
        refer(reference)
        super.traverse(tree)
      case _ => super.traverse(tree)
    }

    private def define(definition: MemberDef): Unit = {
      val symbol = definition.symbol
      val name = definition.name.decoded.trim
      if (symbol != NoSymbol && spells(symbol.pos, name)) {
        if (isWritten(symbol)) row("defined", at(symbol.pos), name, "function")
        else if (definition.isInstanceOf[ImplDef]) row("defined", at(symbol.pos), name, "type")
        if (symbol.isTerm && symbol.owner.isClass)
          for (base <- symbol.allOverriddenSymbols; above <- place(base)) row("override", at(symbol.pos), above)
      }
      if (symbol != NoSymbol)
        for (annotation <- symbol.annotations if annotation.pos.isDefined)
          site(annotation.pos, annotation.symbol.decodedName, isCall = true, List(annotation.symbol))
    }

    private def construct(pos: Position, constructor: Symbol): Unit =
      if (!constructor.owner.isAnonymousClass && !constructor.owner.isModuleClass) {
        val name = constructor.owner.decodedName
        // An XML literal constructs classes that the source does not name.
        val isNamed = pos.isDefined && (pos.lineContent.contains(name) || pos.lineContent.contains("new "))
        site(pos, name, isNamed, made(constructor))
      }

    /** Records the construction of each base. It is a call if it follows `new` or has arguments. */
    private def inherit(parents: List[Tree], body: List[Tree]): Unit = {
      val calls = body.collect { case constructor: DefDef if constructor.symbol.isPrimaryConstructor =>
        constructor.rhs.collect { case call @ Apply(Select(_: Super, nme.CONSTRUCTOR), _) => call }
      }.flatten
      for (parent <- parents if parent.tpe != null) {
        val base = parent.tpe.typeSymbol
        val call = calls.find(call => call.symbol != null && call.symbol.isConstructor && call.symbol.owner == base)
        val isCall = call.exists(_.args.nonEmpty) || currentOwner.isAnonymousClass && spells(parent.pos, base.decodedName)
        site(parent.pos, base.decodedName, isCall, call.fold(List(base))(each => made(each.symbol)), !parent.isErroneous)
      }
    }

    private def extract(function: Tree): Unit = function match {
      case Select(owner, _) if !function.isErroneous =>
        site(owner.pos, nameOf(owner), isWritten(function.symbol), List(function.symbol))
        traverse(owner)
      case _ => ()
    }

    /** Records `f(x)` where that means `f.apply(x)`. A value that holds a function may stand for it. */
    private def apply(owner: Tree, method: Tree): Unit = {
      val symbol = method.symbol
      val isNamed = owner.isInstanceOf[RefTree] && spells(owner.pos, nameOf(owner))
      val pos = if (isNamed) owner.pos else method.pos
      if (symbol.isSynthetic && symbol.isCase)
        site(pos, nameOf(owner), isNamed, List(symbol.info.finalResultType.typeSymbol))
      else site(pos, nameOf(owner), isNamed, List(symbol))
    }

    private def nameOf(tree: Tree): String = tree match {
      case reference: RefTree => reference.name.decoded.trim
      case _ => "apply"
    }

    private def refer(reference: RefTree): Unit = {
      val symbol = reference.symbol
      val name = nameOf(reference)
      if (reference.isErroneous || symbol == NoSymbol || symbol.isError || symbol.isOverloaded)
        site(reference.pos, name, isCall = true, Nil, isBound = false)
      else if (symbol.isMethod && !symbol.isConstructor || symbol.isValue && symbol.owner.isClass && !symbol.isModule)
        site(reference.pos, name, isWritten(symbol) && spells(reference.pos, name), List(symbol))
    }
  }
}
