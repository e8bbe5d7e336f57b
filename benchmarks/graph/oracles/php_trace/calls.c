/* A PHP extension that appends each distinct call to the file that $CALLS_FILE names, one row to a line:
 *
 *   call   FILE LINE NAME  DEFINING_FILE DEFINING_LINE  TYPE...   the types whose methods of that name it overrides
 *   magic  FILE LINE NAME                                         it went to __call or __callStatic
 *   new    FILE LINE TYPE...                                      its ancestors follow for `new static`
 *
 * Xdebug's trace has every call with no word of the method's ancestors, and takes gigabytes for one test suite.
 */
#include "php.h"

static FILE *out;
static HashTable seen;

static bool is_new(const void *site, const void *function, const void *type) {
    const void *key[] = {site, function, type};
    return zend_hash_str_add_empty_element(&seen, (const char *)key, sizeof key) != NULL;
}

static void start_row(const char *kind, zend_execute_data *execute_data) {
    fprintf(out, "%s\t%s\t%u", kind, ZSTR_VAL(EX(func)->op_array.filename), EX(opline)->lineno);
}

static void put_lineage(const zend_class_entry *type) {
    for (; type; type = type->parent) fprintf(out, "\t%s", ZSTR_VAL(type->name));
}

static void end_row(void) {
    fputc('\n', out);
    fflush(out);
}

static int on_call(zend_execute_data *execute_data) {
    zend_function *callee = EX(call)->func;
    zend_class_entry *receiver = callee->common.scope ? zend_get_called_scope(EX(call)) : NULL;
    bool is_magic = callee->common.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE;
    bool is_written = callee->type == ZEND_USER_FUNCTION;
    const void *identity = is_written ? (void *)callee->op_array.opcodes : (void *)callee;
    if (!callee->common.function_name || !is_new(EX(opline), identity, receiver)) return ZEND_USER_OPCODE_DISPATCH;

    start_row(is_magic ? "magic" : "call", execute_data);
    fprintf(out, "\t%s", ZSTR_VAL(callee->common.function_name));
    if (!is_magic) {
        fprintf(out, "\t%s\t%u", is_written ? ZSTR_VAL(callee->op_array.filename) : "",
                is_written ? callee->op_array.line_start : 0);
        put_lineage(callee->common.scope);
        for (uint32_t at = 0; receiver && at < receiver->num_interfaces; at++)
            fprintf(out, "\t%s", ZSTR_VAL(receiver->interfaces[at]->name));
    }
    end_row();
    return ZEND_USER_OPCODE_DISPATCH;
}

static int on_new(zend_execute_data *execute_data) {
    const zend_op *op = EX(opline);
    zend_class_entry *type = op->op1_type == IS_UNUSED ? zend_fetch_class(NULL, op->op1.num) : NULL;
    if (op->op1_type == IS_VAR || !is_new(op, NULL, type)) return ZEND_USER_OPCODE_DISPATCH;

    start_row("new", execute_data);
    if (op->op1_type == IS_CONST) fprintf(out, "\t%s", Z_STRVAL_P(RT_CONSTANT(op, op->op1)));
    put_lineage(type);
    end_row();
    return ZEND_USER_OPCODE_DISPATCH;
}

static PHP_MINIT_FUNCTION(calls) {
    const char *path = getenv("CALLS_FILE");
    if (!path || !(out = fopen(path, "a"))) return FAILURE;
    zend_hash_init(&seen, 1024, NULL, NULL, true);
    zend_set_user_opcode_handler(ZEND_DO_FCALL, on_call);
    zend_set_user_opcode_handler(ZEND_DO_ICALL, on_call);
    zend_set_user_opcode_handler(ZEND_DO_UCALL, on_call);
    zend_set_user_opcode_handler(ZEND_DO_FCALL_BY_NAME, on_call);
    zend_set_user_opcode_handler(ZEND_NEW, on_new);
    return SUCCESS;
}

zend_module_entry calls_module_entry = {
    STANDARD_MODULE_HEADER, "calls", NULL, PHP_MINIT(calls), NULL, NULL, NULL, NULL, "1", STANDARD_MODULE_PROPERTIES,
};
ZEND_GET_MODULE(calls)
