/* A TracePoint that hands each call to a block only the first time that it is seen. A test suite makes billions, and a
   block for every one would take hours. Calls are alike if their place, their name and their receiver's class are. */
#include <ruby.h>
#include <ruby/debug.h>
#include <stdint.h>
#include <string.h>

#define SLOTS (1 << 24)
#define FRAMES 4

static uint64_t seen[SLOTS];
static VALUE block, root;

static uint64_t mixed(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15ULL;
  return hash ^ (hash >> 29);
}

static int is_in_root(VALUE path) {
  return RB_TYPE_P(path, T_STRING) && RSTRING_LEN(path) > RSTRING_LEN(root) &&
         memcmp(RSTRING_PTR(path), RSTRING_PTR(root), RSTRING_LEN(root)) == 0;
}

static void on_call(VALUE point, void *unused) {
  rb_trace_arg_t *event = rb_tracearg_from_tracepoint(point);
  VALUE frames[FRAMES];
  int lines[FRAMES];
  int count = rb_profile_frames(0, FRAMES, frames, lines);
  /* A method written in Ruby already has its frame. One written in C has no line. */
  int caller = rb_tracearg_event_flag(event) == RUBY_EVENT_CALL;
  while (caller < count && lines[caller] == 0) caller++;
  if (caller >= count) return;

  uint64_t hash = mixed(mixed(1, frames[caller]), lines[caller]);
  hash = mixed(hash, rb_tracearg_callee_id(event));
  hash = mixed(hash, rb_tracearg_defined_class(event));
  hash = mixed(hash, CLASS_OF(rb_tracearg_self(event)));
  if (seen[hash % SLOTS] == hash) return;
  seen[hash % SLOTS] = hash;

  VALUE path = rb_profile_frame_path(frames[caller]);
  if (is_in_root(path)) rb_funcall(block, rb_intern("call"), 3, point, path, INT2NUM(lines[caller]));
}

static VALUE trace_first_calls(VALUE self, VALUE folder) {
  root = folder;
  block = rb_block_proc();
  return rb_tracepoint_new(Qnil, RUBY_EVENT_CALL | RUBY_EVENT_C_CALL, on_call, NULL);
}

void Init_first_calls(void) {
  rb_global_variable(&block);
  rb_global_variable(&root);
  rb_define_global_function("trace_first_calls", trace_first_calls, 1);
}
