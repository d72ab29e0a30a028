# The built-in languages. `languages:` in judge.yaml changes these or adds more.
#
# `build` and `run` are argument lists, never shell text. They may use:
#   {compiler} {interpreter}   the tools, looked up on PATH
#   {source} {sources}         the entry file; every file to compile
#   {flags} {include}          `flags`; -I and each folder of `include`
#   {binary} {build}           the file that the build should make; a folder for anything else
#   {depfile}                  where the compiler may list the files that it read, in make's syntax;
#                              a build in a language of your own is kept only if it does
#   {main}                     the class that holds `main` (Java and Kotlin)
# and in `run` and `env` only:
#   {memory_mib} {heap_mib}    the memory limit; that, less room for a runtime
#   {stack_mib} {stack_kib}    the stack's size; that, less a tenth
#   {shared_classes}           flags that give a JVM an archive of its classes, if it has none
#
# `self_test` prints the sum of two integers. `empty_program` does nothing, so its time is the
# language's start-up: reading input can cost a JVM as much again as starting does.
#
# Languages of one `family` share the `family_rules` of the language that it is named after. Each
# rule is optional: without it, a program is only built or run again more often.
#   variables                  those that can change what the tools do; programs get them
#   define, undefine           the compiler's options for -D and -U; or `define_at_start`, the
#                              runtime's
#   plain_words                patterns for the words of a command that name no file
#   reads_only_sources         the compiler reads only what it is given, so it needs no {depfile}...
#   adds_sources               ...unless one of these variables is passed
#   unlisted                   a pattern for source that takes in what no list of files shows
#   missing_code, remedy       patterns for a compiler's or runtime's message, whose group is the
#                              NAME of a missing header or module; and what cures that
#   remedy_needs               a placeholder that `build` must have, for the remedy to work
#   closed                     what a program may use, if its results are to be reused:
#     harmless                 patterns that are taken out of the code first
#     doubtful                 patterns that must not be left in it
#     imports                  patterns that find its imports; each must be allowed, or its own file
#     names, declared          patterns that find the names that it uses, and those that it
#                              declares; each of the others must be allowed
#     allowed                  patterns for whole names, apart by spaces
#   A key of `closed` that starts with `own` adds to the rule for the problem's own programs, and
#   one that starts with `solution` to the rule for solutions.

python:
  title: Python
  extensions: [.py, .py3]
  family: python
  comments: ["#"]
  interpreter: python3
  build: &syntax_check
    - "{interpreter}"
    - -ESc
    - import sys; sys.tracebacklimit = 0; [compile(open(p, 'rb').read(), p, 'exec') for p in sys.argv[1:]]
    - "{source}"
  run: ["{interpreter}", "{flags}", "{source}"]
  out_of_memory: &memory_error ['^[\w.]*MemoryError\b.*\s*\Z']
  uncaught: &traceback ['Traceback \(most recent call last\):$']
  version: ["{interpreter}", --version]
  install: apt install python3
  empty_program: pass
  self_test: &python |
    print(sum(map(int, input().split())))
  family_rules:
    variables: [PYTHONPATH, PYTHONHOME, PYTHONUSERBASE, PYTHONNOUSERSITE]
    plain_words: ['-[OBESIsu]+']
    missing_code: ['^ModuleNotFoundError: No module named .(\w+).$']
    remedy: Put NAME.py beside the source, add its folder to PYTHONPATH, or install NAME.
    reads_only_sources: yes
    closed:  # Its names are read from its syntax, by dependencies/closed_python.py.
      allowed:
        - (__future__|abc|array|bisect|cmath|collections|copy|dataclasses|decimal|enum)(\..+)?
        - (fractions|functools|graphlib|heapq|itertools|json|math|numbers|re|string)(\..+)?
        - (struct|textwrap|typing)(\..+)? operator(\.(?!attrgetter|methodcaller).+)?
        - io(\.(Bytes|String)IO)? os(\.(read|write))? sys sys\.(std(in|out|err)|float_info)(\.\w+)*
        - sys\.(argv|exit|maxsize|[gs]etrecursionlimit|set_int_max_str_digits)
      own allowed:
        - (argparse|hashlib|pathlib|random)(\.\w+)* sys\.(path|argv)(\.\w+)? os\.(sep|listdir|mkdir)
        - os\.path(\.(join|dirname|basename|abspath|realpath|exists|isfile|isdir|splitext))?

pypy:
  title: PyPy
  extensions: [.pypy]
  family: python
  comments: ["#"]
  interpreter: pypy3
  build: *syntax_check
  run: ["{interpreter}", "{flags}", "{source}"]
  # By default the nursery is half of the processor's cache, which can exceed a memory limit.
  env: {PYPY_GC_NURSERY: 4MB}
  out_of_memory: *memory_error
  uncaught: *traceback
  version: ["{interpreter}", -c, "import sys; print('PyPy %d.%d.%d' % sys.pypy_version_info[:3])"]
  install: apt install pypy3
  empty_program: pass
  self_test: *python

c:
  title: C
  extensions: [.c]
  family: c
  comments: &slashes ["//", "/*", "*"]
  compiler: gcc
  flags: [-O2, -std=gnu17, -Wall, -Wno-unused-result]
  debug_flags: &sanitizers
    [-g, -O1, "-fsanitize=address,undefined", -fno-sanitize-recover=all, -fno-omit-frame-pointer,
     -D_GLIBCXX_ASSERTIONS]
  build: &gcc
    ["{compiler}", -DONLINE_JUDGE, "{include}", -MD, -MF, "{depfile}", -o, "{binary}", "{sources}",
     "{flags}", -pthread, -lm]
  run: ["{binary}"]
  env: &asan
    ASAN_OPTIONS: detect_leaks=0:print_legend=0:quarantine_size_mb=32:handle_abort=1:handle_sigill=1
    UBSAN_OPTIONS: print_stacktrace=1
  uncaught: &sanitizer_report ['^SUMMARY: \w+Sanitizer', ': runtime error: ']
  version: ["{compiler}", --version]
  install: apt install gcc
  empty_program: "int main(void) {}"
  self_test: |
    #include <stdio.h>
    int main(void) { int a, b; if (scanf("%d %d", &a, &b) == 2) printf("%d\n", a + b); }
  family_rules:
    variables:
      - &linker_variables
        [LIBRARY_PATH, COMPILER_PATH, GCC_EXEC_PREFIX, SDKROOT, DEVELOPER_DIR,
         MACOSX_DEPLOYMENT_TARGET, CONDA_BUILD_SYSROOT, NIX_CFLAGS_COMPILE, NIX_LDFLAGS]
      - [CPATH, C_INCLUDE_PATH, CPLUS_INCLUDE_PATH]
    define: -D
    undefine: -U
    missing_code: ['fatal error: (.+): No such file', 'fatal error: .(.+). file not found']
    remedy: |-
      If you have NAME, name its folder with -I DIR, or in judge.yaml:
      languages: {LANGUAGE: {include: [DIR]}}
    remedy_needs: "{include}"
    plain_words:
      - '-[DUOgm].*|-(W|f(?!(auto-)?profile|plugin|module|.*list))[\w+-]*(=[\w,-]+)?|-std(lib)?=.*'
      - '-Wl,(--stack|-z,stack-size|-stack_size)[,=]\w+|-(pedantic.*|pipe|l?pthread|static.*|s|w)'
    unlisted: '__(DATE|TIME|TIMESTAMP)__|incbin|\.include\b|__has_(embed|include\s*\(\s*\w)'
    closed:
      # Of these names, each that the C library has must be allowed.
      C library: ['(?<![\w.])(?<!->)[A-Za-z_]\w*']
      imports: ['#\s*include\s*[<"]([^>"\n]+)']
      names: ['\b(?:__|_[A-Z])\w+']
      # The headers of C++ itself, and the arguments of a comparison for `qsort`.
      harmless: ['#\s*include\s*<[a-z_]+>', '\bconst\s+void\s*\*']
      doubtful:
        # What the C++ library and the processor offer beyond the C library.
        - '\b(chrono|filesystem|j?thread|async|execution|locale|stacktrace|tzdb)\b'
        - 'random_device|_clock\b|rdtsc|rdrand|rdseed|\basm\b|##|%:|\?\?[=/]|\bmain\s*\([^)]*,[^)]*,'
        # Addresses.
        - 'intptr_t|_cast\s*<\s*void|reinterpret_cast|bit_cast|addressof|\bunion\b|\bvoid\s*\*|%\w*p\b'
        - '\b\w*(set|map|hash|less|queue)\s*<[^;()]*(\*\s*[,>]|_ptr)'
      solution doubtful: ['fstream|filebuf|mt19937|minstd|ranlux|knuth_b|_engine|shuffle|\brnd\b']
      allowed:
        - bits/stdc\+\+\.h ext/pb_ds/\w+\.hpp (assert|ctype|float|inttypes|limits|math|string|unistd)\.h
        - std(arg|bool|def|int|io|lib)\.h main end index step advance err error div l*abs exit abort
        - std(in|out|err) v?(f|s|sn)?(printf|scanf) f?(get|put)(c|s|char)(_unlocked)? getline ungetc
        - f?(read|write)(_unlocked)? fflush feof setv?buf (m|c|re)alloc free qsort bsearch ato(i|l+|f)
        - mem(set|cpy|move|cmp|chr) str(n?(len|cpy|cmp|cat)|r?chr|str|tok|dup|to\w+) to(lower|upper)
        - is(alnum|alpha|x?digit|lower|upper|space|punct|print|nan|inf) ffsl* [jy][01n] gamma
        - (a?(sin|cos|tan)h?|atan2|sqrt|cbrt|hypot|pow|exp2?|log(2|10|1p)?|[lt]gamma|erfc?)[fl]?
        - (fabs|floor|ceil|trunc|l*round|l*rint|fmod|modf|fm(in|ax|a)|(ld|fr)exp|remainder|copysign)[fl]?
        - __builtin_(popcount|clz|ctz|ffs|parity)l* __builtin_(expect|unreachable|\w+_overflow)
        - __u?int128(_t)? __(gcd|lg|gnu_pbds|float128|typeof|restrict|VA_ARGS__|LINE__|cplusplus|func__)
        - _Bool _Find_(first|next) _GLIBCXX_\w+ _CRT_\w+ _WIN\d+ _MSC_VER __GNUC__
      own allowed:
        - f(re)?open fclose fseek ftell rewind s?rand s?random signal (signal|testlib)\.h

cpp:
  title: C++
  extensions: [.cpp, .cc, .cxx, .c++, .C]
  family: c
  comments: *slashes
  compiler: g++
  # C++20, by the name that gcc 9 knows too.
  flags: [-O2, -std=gnu++2a, -Wall, -Wno-sign-compare, -Wno-unused-result]
  debug_flags: *sanitizers
  build: *gcc
  run: ["{binary}"]
  env: *asan
  out_of_memory:
    - "^terminate called after throwing an instance of 'std::bad_alloc'"
    - '^(libc\+\+abi(\.dylib)?: )?terminating .*uncaught exception of type std::bad_alloc'
  uncaught: *sanitizer_report
  version: ["{compiler}", --version]
  install: apt install g++
  empty_program: "int main() {}"
  self_test: |
    #include <cstdio>
    int main() { int a, b; if (std::scanf("%d %d", &a, &b) == 2) std::printf("%d\n", a + b); }

java:
  title: Java
  extensions: [.java]
  family: java
  comments: *slashes
  compiler: javac
  interpreter: java
  build: ["{compiler}", -J-XX:+UseSerialGC, -J-XX:TieredStopAtLevel=1, -encoding, UTF-8, -proc:none,
          "{flags}", -d, "{build}", "{sources}"]
  run:
    - &jvm_start
      ["{interpreter}", -XX:+IgnoreUnrecognizedVMOptions, -XX:+DisplayVMOutputToStderr,
       # The heap starts well inside the limit and grows slowly, so that little garbage stays
       # resident. A small young generation leaves the rest free for one large array.
       -XX:+UseSerialGC, -Xmn24m, "-XX:MaxRAM={memory_mib}m", -XX:InitialRAMPercentage=40.0,
       -XX:MinHeapFreeRatio=20, "-Xmx{memory_mib}m", "-Xss{stack_mib}m",
       # A quicker start: shared classes are mapped as they are, no cgroup is read, and code that
       # runs only at the start is not compiled. Hot code reaches the optimising compiler as usual.
       -XX:-UsePerfData, -XX:+UnlockDiagnosticVMOptions, -XX:ArchiveRelocationMode=0,
       "{shared_classes}", -XX:-UseContainerSupport, -XX:Tier3InvocationThreshold=1000,
       -XX:Tier3MinInvocationThreshold=500, -XX:Tier3CompileThreshold=4000,
       -DONLINE_JUDGE=true, -Dfile.encoding=UTF-8, -Djava.io.tmpdir=.]
    - [-cp, "{build}", "{main}"]
  out_of_memory: &jvm ['^(Exception in thread ".*" |Caused by: )java\.lang\.OutOfMemoryError']
  uncaught: &jvm_exception ['Exception in thread "', '^Error: .*[Mm]ain (class|method)']
  version: ["{compiler}", -version]
  install: apt install default-jdk
  empty_program: "public class Main { public static void main(String[] args) {} }"
  self_test: |
    public class Main {
        public static void main(String[] args) {
            java.util.Scanner in = new java.util.Scanner(System.in);
            System.out.println(in.nextInt() + in.nextInt());
        }
    }
  family_rules:
    variables: [JAVA_HOME]
    missing_code:
      - 'package (?!javax?\.)([\w.]+) does not exist\n\s*import'
      - 'symbol: +(?:class|variable) ([A-Z][a-z]\w*)'
    remedy: &one_folder >-
      If NAME is in other sources, put them in one folder with this one, and judge that folder.
    define_at_start: -D
    plain_words: &jvm_words
      - '-D.*|-g|-(J-)?X(ss|m[xsn]|lint|X:[+-]).*|[\d.]+'
      - '--?(release|source|target|enable-preview|nowarn|ea|Werror)'
    reads_only_sources: yes
    adds_sources: [CLASSPATH]
    closed: &jvm_closed
      imports: ['\b((?:javax?|jdk|sun|com|org|kotlinx?)\s*\.\s*\w+(?:\s*\.\s*[a-z]\w*(?=\s*\.))?)']
      names: ['\b[A-Z]\w*[a-z]\w*|\bUUID\b', '\bSystem\s*\.\s*(\w+)']
      declared: ['\b(?:class|interface|enum|record|object|typealias)\s+(?!File|Random)(\w+)']
      harmless: ['\bHash(Map|Set)\s*<\s*(Integer|Int|Long|String|Character|Char)\s*[,>]']
      doubtful:
        - '\\u|(?i:random)\s*\(\s*\)|\b(shuffled?|nextGaussian)\s*\([^,()]*\)|\bnative\b|\bexternal\b'
        - '(?i)hashcode|parallel|getClass|javaClass|::class|\.class\b|createTemp|get(Integer|Long|Boolean)'
        - '\b(Set|Map)\s*\.\s*(of|copyOf)|toUnmodifiable|\bSystem\s*(\.\s*\*|::|;|\s+as\b)'
        # A class of the program's own may be hashed by its address.
        - '\b(Hash(Map|Set)|Map|Set)\s*<\s*(?!(Integer|Int|Long|String|Character|Char)\b)\w'
        - '\bHash(Map|Set)\s*(\(|<\s*>\s*\(\s*[^\s)\d])|\bvar\s+\w+\s*=\s*new\s+[\w.]*Hash(Map|Set)\s*<\s*>'
      solution doubtful: ['(?i)random|shuffle', '\bPrint(Writer|Stream)\s*\(\s*"']
      allowed:
        - java\.(io|util|math|text|lang) java\.util\.(function|stream|regex) kotlin\.(math|collections)
        - System in out err exit arraycopy lineSeparator Math Arrays Collections Objects Override
        - Integer Long Short Byte Double Float Boolean Character Number Char(Sequence)? Big(Integer|Decimal)
        - String(Builder|Buffer|Tokenizer)? StreamTokenizer Scanner RoundingMode DecimalFormat Locale
        - (Buffered|Data)?(In|Out)putStream Buffered(Reader|Writer) InputStreamReader OutputStreamWriter
        - Print(Writer|Stream) Reader Writer \w*(Exception|Error) Throwable SuppressWarnings BitSet
        - (Array|Linked|Mutable)?List (Array)?Deque (Priority)?Queue Stack Entry Collection Itera(tor|ble)
        - (Tree|Sorted|Navigable|(Linked)?Hash|Mutable)?(Map|Set) Compara(tor|ble) (Int|Long)Stream
        - Collectors Int Unit Pair Triple (Int|Long|Double|Boolean|Char|Byte|Short)?Array JvmStatic
      own allowed:
        - Random File(Reader|Writer|InputStream|OutputStream|s)? Paths? java\.nio(\.file)?

javascript:
  title: JavaScript
  extensions: [.js, .mjs, .cjs]
  family: javascript
  comments: *slashes
  interpreter: node
  build: ["{interpreter}", --check, "{source}"]
  run: ["{interpreter}", "--stack-size={stack_kib}", "--max-old-space-size={memory_mib}",
        --max-semi-space-size=8, "{flags}", "{source}"]
  out_of_memory: ['JavaScript heap out of memory', '^RangeError: Array buffer allocation failed']
  uncaught: ['^Node\.js v\d', '^    at .*:\d+:\d+\)?$']
  version: ["{interpreter}", --version]
  install: apt install nodejs
  empty_program: ";"
  self_test: |
    const [a, b] = require("fs").readFileSync(0, "utf8").split(" ").map(Number);
    console.log(a + b);
  family_rules:
    variables: [NODE_PATH]
    missing_code: ['^Error.*: Cannot find (?:module|package) .([^'']+)']
    remedy: >-
      Node looks for NAME from the source's folder. Put it there, or run npm install there.
    plain_words: ['--(stack|max-old-space)-size=.*']
    reads_only_sources: yes
    closed:
      harmless:
        - '\breadFileSync\s*\(\s*(0|process\.stdin\.fd|["''`]/dev/stdin["''`])\s*(?=[,)])'
        - '(\brequire\s*\(\s*["''](node:)?fs["'']\s*\)|\bfs)\s*\.\s(?=\s*[,)])'
        - '\b(const|let|var)\s+fs\s*=\s*require\s*\(\s*["''](node:)?fs["'']\s*\)'
        - '\bimport\s+(\*\s+as\s+)?fs\s+from\s*["''](node:)?fs["'']|\bfs\s*\.\s*(read|write)Sync\b'
        - '\brequire\s*\(\s*["''](\.\.?/[\w./-]+|(node:)?readline)["'']\s*\)|\bmodule\s*\.\s*exports\b'
        - '\bprocess\s*\.\s*(std(in|out|err)|exit|exitCode|argv)\b|\bconsole\s*\.\s*(log|error)\b'
      names: ['(?<![\w.$])[A-Z]\w*[a-z]\w*']
      declared: ['\b(?:class|function)\s+(?!Function)(\w+)']
      doubtful:
        # The globals in lower case, and the ways to reach one by a computed name.
        - '\b(fs|require|import|module|process|console|global\w*|eval|fetch|crypto|performance|navigator)\b'
        - '\b(Date|random|setTimeout|setInterval|arguments|\w+Storage)\b|\.constructor|allocUnsafe|\\u'
        - '\bMath\b(?!\s*\.)|\bthis\s*\['
      allowed:
        - Math Number BigInt String Boolean Array Object Map Set JSON Infinity NaN Symbol RegExp Buffer
        - (Big)?(Int|Uint|Float)\d+Array \w*Error Promise

csharp:
  title: C#
  extensions: [.cs]
  family: csharp
  comments: *slashes
  compiler: mcs
  interpreter: mono
  flags: [-optimize+, -r:System.Numerics]
  build: ["{compiler}", -define:ONLINE_JUDGE, "{flags}", "-out:{binary}.exe", "{sources}"]
  run: ["{interpreter}", "{binary}.exe"]
  env: {MONO_CRASH_NOFILE: "1", MONO_DEBUG: no-gdb-backtrace}
  out_of_memory: ['^(\[ERROR\].*: )?(System\.)?OutOfMemoryException']
  uncaught: ['^Unhandled Exception:']
  version: ["{compiler}", --version]
  install: apt install mono-mcs libmono-system-numerics4.0-cil
  empty_program: "class Empty { static void Main() {} }"
  self_test: |
    class Sum {
        static void Main() {
            string[] words = System.Console.ReadLine().Split();
            System.Console.WriteLine(int.Parse(words[0]) + int.Parse(words[1]));
        }
    }
  family_rules:
    variables: [MONO_PATH, MONO_GAC_PREFIX, DOTNET_ROOT]
    define: "-define:"
    missing_code:
      - 'CS0246: .* name .(\w+). could not be found. Are you missing an assembly'
      - 'CS0103: The name .([A-Z][a-z]\w*)'
    remedy: *one_folder
    plain_words:
      - '-(define|langversion|nowarn|warn):.*|-(optimize|unsafe|checked|debug)[+-]?|-r:System[\w.]*'
    reads_only_sources: yes
    closed:
      # A name after a dot is a member of something that is allowed, unless a namespace comes before.
      imports: ['\b(?:System|IO|Text|Collections|Generic|Numerics|Linq|Globalization)\s*\.\s*(?=(\w+))']
      names: ['(?<![\w.])[A-Z]\w*[a-z]\w*|\bGC\b']
      declared:
        - '\b(?:class|struct|interface|enum|namespace)\s+(?!File|Random)(\w+)'
        - '\b(?:void|int|long|bool|double|string|char|var)(?:\[,*\])*\s+(?!File|Random)(\w+)'
      doubtful:
        - '\\u|\b(extern|unsafe|dynamic|typeof)\b|GetHashCode|GetType|Parallel|Random\s*\(\s*\)'
      solution doubtful: ['\bStream(Reader|Writer)\s*\(\s*(?!Console\s*\.|new\s)']
      allowed:
        - System IO Text Collections Generic Numerics Linq Globalization CultureInfo Math Convert Array
        - Console (Read|Write)(Line)? String(Builder|SplitOptions|Comparer)? U?Int(16|32|64) Double Char
        - (Buffered)?Stream (Stream|Text)(Reader|Writer) Encoding BigInteger Enumerable \w*Exception
        - I?(Linked|Sorted)?List I?(Sorted)?Dictionary (Hash|Sorted)Set Queue Stack KeyValuePair Tuple
        - I?Compar(er|able|ison) IEnumerable Func Action AutoFlush
      own allowed: [Random File]

rust:
  title: Rust
  extensions: [.rs]
  family: rust
  comments: *slashes
  compiler: rustc
  flags: [-O, --edition=2021]
  build: ["{compiler}", --crate-name, program, --cfg=ONLINE_JUDGE, "{flags}",
          "--emit=link,dep-info", --out-dir, "{build}", "{source}"]
  run: ["{binary}"]
  out_of_memory: ['^memory allocation of \d+ bytes failed']
  version: ["{compiler}", --version]
  install: apt install rustc
  empty_program: "fn main() {}"
  self_test: |
    fn main() {
        let mut line = String::new();
        std::io::stdin().read_line(&mut line).unwrap();
        let sum: i32 = line.split_whitespace().map(|word| word.parse::<i32>().unwrap()).sum();
        println!("{}", sum);
    }
  family_rules:
    variables: [*linker_variables, RUSTUP_TOOLCHAIN]
    define: --cfg=
    missing_code:
      - '(?:file not found for module|find crate for) `(\w+)`'
      - '^error\[E043[23]\].*\n.*\n.*\n.*\| *use (?!(?:std|core|crate|self|super)\b)(\w+)'
    remedy: Cargo is not used. Put NAME.rs beside the source, and declare it with `mod NAME;`
    plain_words:
      - '-[OCg]|-D.*|--cfg=.*|--edition(=\d+)?|\d+'
      - '(-C)?(opt-level|target-cpu|overflow-checks|debug-assertions|debuginfo|panic|lto)=.*'
    unlisted: '\benv\s*!|option_env|incbin|\.include\b|#\s*\[\s*link\b'
    closed:
      imports: ['\b(?:std|core|alloc)\s*::\s*(\w+|\*)']
      harmless: ['\b(std::)?process::exit\b']
      doubtful:
        # These are the modules that reach out, as `use std::{...}` would name them.
        - '\b(net|os|process|thread|time|path|ptr|arch|backtrace|random|hash|hash_map)\b'
        - '\b(unsafe|extern|asm|Hash(Map|Set)|RandomState)\b|\bstd\s+as\b|\bself\s+as\b'
        - ':#?p\}|\*\s*(const|mut)\b|_ptr\b|_raw\b|&raw\b|\benv\b(?!::args)'
      solution doubtful: ['\b(fs|env)\b']
      allowed:
        - io cmp collections fmt iter mem ops str string vec slice char convert num error cell rc boxed
        - default marker option result [iuf](8|16|32|64|128|size)
      own allowed: [fs env]

go:
  title: Go
  extensions: [.go]
  family: go
  comments: *slashes
  compiler: go
  # `solution` is the module of a program with no go.mod. Its packages get the newest language.
  build: ["{compiler}", build, -gcflags=solution/...=-lang=, "{flags}", -o, "{binary}",
          "{sources}"]
  run: ["{binary}"]
  env: {GOTOOLCHAIN: local, GOPROXY: "off", GOWORK: "off", CGO_ENABLED: "0",
        GOMEMLIMIT: "{heap_mib}MiB"}
  out_of_memory: ['^fatal error: runtime: out of memory']
  uncaught: ['^goroutine \d+ \[']
  version: ["{compiler}", version]
  install: apt install golang-go
  empty_program: "package main\n\nfunc main() {}"
  self_test: |
    package main

    import "fmt"

    func main() {
        var a, b int
        fmt.Scan(&a, &b)
        fmt.Println(a + b)
    }
  family_rules:
    variables: [GOROOT, GOPATH]
    missing_code:
      - 'package (?:\S+/)?(\S+) is not in (?:GOROOT|std)'
      - '(?:provides|providing) package (?:\S+/)?([^\s;:]+)|"\S*/(\S+)" is relative'
    remedy: >-
      Nothing is downloaded. Judge a folder that holds this source and the subfolder NAME, and
      import that as "solution/NAME".
    reads_only_sources: yes
    adds_sources: [GOFLAGS]
    unlisted: '(?m)^\s*(replace|require)\b'
    closed:
      imports:
        - '\bimport\s*"([^"]+)"'
        - '(?m)(?:^|;|\bimport\s*\()\s*"([^"]+)"(?=\s*(?:$|[;)]))'
      names: ['\b(?:os|rand)\s*\.\s*\w+']
      doubtful:
        # An import under another name, a goroutine, an address, and the order of a map.
        - '(?m)(^|;|\bimport\s*\(?)\s*(?!import\b|return\b)[\w.]+\s*"[\w/]+"\s*($|[;)])|\bimport[^)]*?`'
        - '\b(go|select)\s|%\w*p\b|rint\w*\([^)\n]*(&\w|new\()|(?s:\bmap\s*\[.*\brange\b|\brange\b.*\bmap\s*\[)'
      allowed:
        - bufio bytes cmp container/\w+ errors fmt io math math/(big|bits|cmplx) slices solution/.+ sort
        - strconv strings unicode(/utf8)? os os\.(Std(in|out|err)|Exit|Args)
      own allowed: [math/rand rand\.(New|NewSource|Rand) os\.(Open|Create|(Read|Write)File)]

kotlin:
  title: Kotlin
  extensions: [.kt]
  family: kotlin
  comments: *slashes
  compiler: kotlinc
  interpreter: java
  build: ["{compiler}", -J-XX:+UseSerialGC, -J-XX:TieredStopAtLevel=1, "{flags}", -include-runtime,
          -d, "{binary}.jar", "{sources}"]
  run: [*jvm_start, -cp, "{binary}.jar", "{main}"]
  out_of_memory: *jvm
  uncaught: *jvm_exception
  version: ["{compiler}", -version]
  install: conda install -c conda-forge kotlin
  empty_program: "fun main() {}"
  self_test: |
    fun main() = println(readLine()!!.trim().split(" ").sumOf { it.toInt() })
  family_rules:
    variables: [JAVA_HOME, KOTLIN_HOME]
    missing_code: ['unresolved reference:? .?\b(\w+).*\n\s*import (?!java|kotlin)']
    remedy: *one_folder
    define_at_start: -D
    plain_words: *jvm_words
    reads_only_sources: yes
    adds_sources: [CLASSPATH]
    closed: *jvm_closed
