# Joins a trace with the call sites that Ruby's compiler finds, and prints a `Truth`. Usage: truth.rb ROOT TRACE
require "json"
require "ripper"

NAME = /\A[[:alpha:]_]\w*[?!=]?\z/

def children(node) = node.children.grep(RubyVM::AbstractSyntaxTree::Node)

# Lists each call as its line and name, from the instructions, since those are the lines that a trace reports.
def calls_in(code, method, found)
  method = code[5] if code[9] == :method
  line = code[8]
  code[12].each { |entry| calls_in(entry[1], method, found) if entry[1] && entry[0] == :rescue }
  code[13].each do |instruction|
    line = instruction if instruction.is_a?(Integer)
    next unless instruction.is_a?(Array)

    instruction.drop(1).each do |operand|
      if operand.is_a?(Array) && operand[0] == "YARVInstructionSequence/SimpleDataFormat"
        calls_in(operand, method, found)
      elsif operand.is_a?(Hash) && operand.key?(:orig_argc)
        found << [line, (instruction[0] == :invokesuper ? method : operand[:mid]).to_s]
      end
    end
  end
  found
end

def definitions_in(node, found)
  case node.type
  when :DEFN then found << [node.first_lineno, node.children[0].to_s, "function"]
  when :DEFS then found << [node.first_lineno, node.children[1].to_s, "function"]
  when :CLASS, :MODULE then found << [node.first_lineno, node.children[0].children.last.to_s, "type"]
  end
  children(node).each { definitions_in(_1, found) }
  found
end

# Lists the names that are not spelled as calls, and may still be ones: symbols, and constants, as after `raise`.
def other_names(text)
  previous = nil
  Ripper.lex(text).filter_map do |(line, _), kind, word|
    is_symbol = %i[on_symbeg on_qsymbols_beg on_words_sep on_tstring_beg].include?(previous) && word.match?(NAME)
    previous = kind
    [line, word] if is_symbol || kind == :on_const
  end
end

root, trace = ARGV
calls, overrides = Marshal.load(File.binread(trace))
# Ruby reports a class on the last of the comments that follow its heading.
texts = Hash.new { |known, file| known[file] = File.file?("#{root}/#{file}") ? File.binread("#{root}/#{file}").lines : [] }
calls.each do |*, targets|
  targets.map! { |file, line| [file, line.downto(1).find { !texts[file][_1 - 1]&.match?(/\A\s*(?:#|\z)/) } || line] }
end
ran = calls.group_by(&:first).transform_values { |own| own.to_h { |_, line, name, *rest| [[line, name], rest] } }
truth = { oracle: "TracePoint, Ruby #{RUBY_VERSION}", files: [], sites: [], defined: [], overrides:, unseen: [] }
$VERBOSE = nil
ran.keys.sort.select { _1.end_with?(".rb") && File.file?(File.join(root, _1)) }.each do |file|
  text = File.read(File.join(root, file), encoding: "UTF-8")
  events = ran[file]
  written = calls_in(RubyVM::InstructionSequence.compile(text, file, file, 1, false).to_a, nil, []).uniq
  sites = (written | other_names(text)).map do |line, name|
    is_own, targets = events[[line, name]]
    is_call = written.include?([line, name]) && name.match?(NAME)
    { file:, line:, name:, targets: targets || [], bound: !targets.nil?, call: is_call && is_own == true }
  end
  # A constant is judged where `new` ran on its line.
  made = sites.select { _1[:name] == "new" && _1[:bound] }.map { _1[:line] }
  sites.reject! { made.include?(_1[:line]) && !_1[:bound] && _1[:name].match?(/\A[A-Z]/) }
  lines = events.keys.map(&:first).uniq
  truth[:files] << file
  truth[:sites].concat(sites.select { lines.include?(_1[:line]) })
  unseen = ((1..text.lines.size).to_a - lines).slice_when { |one, other| other != one + 1 }
  truth[:unseen].concat(unseen.map { [file, _1.first, _1.last] })
  definitions = definitions_in(RubyVM::AbstractSyntaxTree.parse(text), [])
  truth[:defined].concat(definitions.map { |line, name, kind| { file:, line:, name:, kind: } })
end
puts JSON.generate(truth)
