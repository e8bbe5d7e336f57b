// Prints what clang knows about one translation unit, one tab-separated record a line.
//
// Usage: walk ROOT COMPILER_ARGUMENT...
// A place is three fields: path, line, column. Only places under ROOT are printed; the others have an empty path.

#include <clang-c/Index.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FIELDS 512

static const char *root;
static CXTranslationUnit unit;

static void put(CXString text) {
  const char *letters = clang_getCString(text);
  printf("\t%s", letters ? letters : "");
  clang_disposeString(text);
}

// The path from the root, or "". Valid until the next call.
static const char *relative(CXFile file) {
  static CXFile last;
  static char path[4096];
  if (file != last) {
    CXString name = clang_File_tryGetRealPathName(last = file);
    const char *whole = file ? clang_getCString(name) : "";
    size_t length = strlen(root);
    snprintf(path, sizeof path, "%s", !strncmp(whole, root, length) && whole[length] == '/' ? whole + length + 1 : "");
    clang_disposeString(name);
  }
  return path;
}

// Where the name is written, which may be in a macro's body; or else where that macro is used.
static void put_place(CXSourceLocation location, int as_written) {
  CXFile file;
  unsigned line, column;
  (as_written ? clang_getSpellingLocation : clang_getFileLocation)(location, &file, &line, &column, NULL);
  printf("\t%s\t%u\t%u", relative(file), line, column);
}

static int is_ours(CXSourceLocation location) {
  CXFile file;
  clang_getFileLocation(location, &file, NULL, NULL, NULL);
  return *relative(file);
}

static int is_function(CXCursor cursor) {
  switch (cursor.kind) {
  case CXCursor_FunctionDecl: case CXCursor_CXXMethod: case CXCursor_Constructor: case CXCursor_Destructor:
  case CXCursor_ConversionFunction: case CXCursor_FunctionTemplate:
    return 1;
  default:
    return 0;
  }
}

static int is_type(CXCursor cursor) {
  switch (cursor.kind) {
  case CXCursor_StructDecl: case CXCursor_UnionDecl: case CXCursor_ClassDecl: case CXCursor_EnumDecl:
  case CXCursor_TypedefDecl: case CXCursor_TypeAliasDecl: case CXCursor_ClassTemplate:
  case CXCursor_ClassTemplatePartialSpecialization:
    return !clang_Cursor_isAnonymous(cursor);
  default:
    return 0;
  }
}

static int is_local(CXCursor cursor) {
  return cursor.kind == CXCursor_ParmDecl ||
         (cursor.kind == CXCursor_VarDecl && clang_getCursorLinkage(cursor) == CXLinkage_NoLinkage);
}

// An instantiation stands at the place of the template that it is made from; an explicit specialization does not.
static void put_identity(CXCursor cursor) {
  for (int step = 0; step < 4; step++) {
    CXCursor pattern = clang_getSpecializedCursorTemplate(cursor);
    if (clang_Cursor_isNull(pattern)) break;
    CXSourceLocation at = clang_getCursorLocation(cursor);
    if (!clang_equalLocations(at, clang_getCursorLocation(pattern)) &&
        !clang_equalLocations(at, clang_getCursorLocation(clang_getCursorDefinition(pattern))))
      break;
    cursor = pattern;
  }
  put(clang_getCursorUSR(cursor));
}

static enum CXChildVisitResult keep_first(CXCursor cursor, CXCursor parent, CXClientData found) {
  *(CXCursor *)found = cursor;
  return CXChildVisit_Break;
}

static enum CXChildVisitResult keep_last(CXCursor cursor, CXCursor parent, CXClientData found) {
  *(CXCursor *)found = cursor;
  return CXChildVisit_Continue;
}

static CXCursor child(CXCursor cursor, CXCursorVisitor which) {
  CXCursor found = clang_getNullCursor();
  clang_visitChildren(cursor, which, &found);
  return found;
}

// Without parentheses, casts, `*` and `&`.
static CXCursor bare(CXCursor cursor) {
  while (cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_ParenExpr ||
         cursor.kind == CXCursor_UnaryOperator || cursor.kind == CXCursor_CStyleCastExpr)
    cursor = child(cursor, keep_last);
  return cursor;
}

static int is_name(CXCursor cursor) {
  return cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_MemberRefExpr;
}

static void put_use(const char *how, CXCursor use, CXCursor target, CXCursor owner) {
  int known = clang_isDeclaration(target.kind) && !is_local(target);
  printf("use\t%s", how);
  put(clang_getCursorSpelling(known ? target : use));
  put_place(clang_getCursorLocation(use), 1);
  put_identity(known ? target : clang_getNullCursor());
  put_identity(owner);
  putchar('\n');
}

static void put_call(CXCursor call) {
  CXCursor target = clang_getCursorReferenced(call), callee = bare(child(call, keep_first));
  if (target.kind == CXCursor_Constructor) {
    int copies = clang_CXXConstructor_isCopyConstructor(target) || clang_CXXConstructor_isMoveConstructor(target);
    put_use(copies ? "copy" : "construct", call, target, clang_getCursorSemanticParent(target));
  } else if (is_name(callee)) {
    CXCursor named = clang_getCursorReferenced(callee);
    // The first child of an operator's call is an operand.
    if (!is_function(target) || is_function(named)) put_use("call", callee, named, clang_getNullCursor());
  }
}

static void put_pair(const char *record, CXCursor first, CXCursor second) {
  printf("%s", record);
  put_identity(first);
  put_identity(second);
  putchar('\n');
}

static void put_stored(CXCursor holder, CXCursor value) {
  CXCursor name = bare(value), function = clang_getCursorReferenced(name);
  if (is_name(name) && is_function(function) && clang_isDeclaration(holder.kind) && !is_local(holder))
    put_pair("stands", function, holder);
}

struct initializer {
  CXCursor fields[MAX_FIELDS];
  int count, next;
};

static enum CXVisitorResult keep_field(CXCursor field, CXClientData data) {
  struct initializer *list = data;
  if (list->count < MAX_FIELDS) list->fields[list->count++] = field;
  return CXVisit_Continue;
}

static enum CXChildVisitResult put_element(CXCursor element, CXCursor parent, CXClientData data) {
  struct initializer *list = data;
  CXCursor designator = child(element, keep_first);
  if (element.kind == CXCursor_UnexposedExpr && designator.kind == CXCursor_MemberRef)
    put_stored(clang_getCursorReferenced(designator), child(element, keep_last));
  else if (list->next < list->count)
    put_stored(list->fields[list->next++], element);
  return CXChildVisit_Continue;
}

static void put_initializer(CXCursor cursor) {
  static struct initializer list;
  list.count = list.next = 0;
  clang_Type_visitFields(clang_getCanonicalType(clang_getCursorType(cursor)), keep_field, &list);
  clang_visitChildren(cursor, put_element, &list);
}

static int is_in_template(CXCursor cursor) {
  for (; clang_isDeclaration(cursor.kind); cursor = clang_getCursorSemanticParent(cursor))
    if (clang_getTemplateCursorKind(cursor) != CXCursor_NoDeclFound) return 1;
  return 0;
}

static void put_range(const char *record, CXSourceRange range) {
  printf("%s", record);
  put_place(clang_getRangeStart(range), 0);
  put_place(clang_getRangeEnd(range), 0);
  putchar('\n');
}

static void put_declaration(CXCursor cursor, const char *kind) {
  if (is_function(cursor) && is_in_template(cursor)) put_range("template", clang_getCursorExtent(cursor));
  printf("declare\t%s\t%d", kind, clang_isCursorDefinition(cursor));
  put(clang_getCursorSpelling(cursor));
  put_place(clang_getCursorLocation(cursor), 0);
  put_identity(cursor);
  putchar('\n');
  CXCursor *bases;
  unsigned count;
  clang_getOverriddenCursors(cursor, &bases, &count);
  for (unsigned at = 0; at < count; at++) put_pair("stands", cursor, bases[at]);
  clang_disposeOverriddenCursors(bases);
}

// Its tokens follow, each after its line.
static void put_macro(CXCursor cursor) {
  CXToken *tokens;
  unsigned count, line;
  printf("macro\t%d", clang_Cursor_isMacroFunctionLike(cursor));
  put_place(clang_getCursorLocation(cursor), 1);
  clang_tokenize(unit, clang_getCursorExtent(cursor), &tokens, &count);
  for (unsigned at = 0; at < count; at++) {
    if (clang_getTokenKind(tokens[at]) == CXToken_Comment) continue;
    clang_getSpellingLocation(clang_getTokenLocation(unit, tokens[at]), NULL, &line, NULL, NULL);
    CXString text = clang_getTokenSpelling(unit, tokens[at]);
    const char *word = clang_getCString(text) + strspn(clang_getCString(text), "\\\r\n");
    printf("\t%u\t%s", line, strpbrk(word, "\"'\t\n") ? "0" : word);
    clang_disposeString(text);
  }
  clang_disposeTokens(unit, tokens, count);
  putchar('\n');
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
  if (!is_ours(clang_getCursorLocation(cursor)))
    return parent.kind == CXCursor_TranslationUnit ? CXChildVisit_Continue : CXChildVisit_Recurse;
  if (is_function(cursor)) {
    put_declaration(cursor, "function");
  } else if (is_type(cursor)) {
    put_declaration(cursor, "type");
  } else if (cursor.kind == CXCursor_FieldDecl || (cursor.kind == CXCursor_VarDecl && !is_local(cursor))) {
    put_declaration(cursor, "value");
    put_stored(cursor, child(cursor, keep_last));
  } else if (cursor.kind == CXCursor_CallExpr) {
    put_call(cursor);
  } else if (is_name(cursor) && is_function(clang_getCursorReferenced(cursor))) {
    put_use("name", cursor, clang_getCursorReferenced(cursor), clang_getNullCursor());
  } else if (cursor.kind == CXCursor_InitListExpr) {
    put_initializer(cursor);
  } else if (cursor.kind == CXCursor_BinaryOperator) {
    if (clang_getCursorBinaryOperatorKind(cursor) == CXBinaryOperator_Assign)
      put_stored(clang_getCursorReferenced(bare(child(cursor, keep_first))), child(cursor, keep_last));
  } else if (cursor.kind == CXCursor_MacroDefinition) {
    put_macro(cursor);
  } else if (cursor.kind == CXCursor_MacroExpansion) {
    printf("expand");
    put(clang_getCursorSpelling(cursor));
    put_place(clang_getCursorLocation(cursor), 1);
    put_place(clang_getCursorLocation(clang_getCursorReferenced(cursor)), 1);
    putchar('\n');
  }
  return CXChildVisit_Recurse;
}

static void put_file(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
  if (*relative(file)) printf("file\t%s\n", relative(file));
}

static void put_skipped(void) {
  CXSourceRangeList *skipped = clang_getAllSkippedRanges(unit);
  for (unsigned at = 0; at < skipped->count; at++)
    if (is_ours(clang_getRangeStart(skipped->ranges[at]))) put_range("skip", skipped->ranges[at]);
  clang_disposeSourceRangeList(skipped);
}

int main(int count, const char **arguments) {
  if (count < 3) return 2;
  root = arguments[1];
  unsigned options = CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing;
  unit = clang_parseTranslationUnit(clang_createIndex(0, 0), NULL, arguments + 2, count - 2, NULL, 0, options);
  if (!unit) return 1;
  for (unsigned at = 0; at < clang_getNumDiagnostics(unit); at++)
    if (clang_getDiagnosticSeverity(clang_getDiagnostic(unit, at)) >= CXDiagnostic_Error) return 1;
  clang_getInclusions(unit, put_file, NULL);
  put_skipped();
  clang_visitChildren(clang_getTranslationUnitCursor(unit), visit, NULL);
  return 0;
}
