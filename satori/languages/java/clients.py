"""The HTTP clients of Java and Kotlin: the JDK's, Spring's, Apache's, OkHttp, Ktor's, Feign and Retrofit."""

from satori.graph.requests.rules import VERB, ClientRules

RULES = ClientRules(
    verbs=r"(?:Http(?=[A-Z][a-z])|(?=[a-z]))(?P<verb>(?i:get|post|put|patch|delete|head|options))"
    r"(?:For(?:Object|Entity|Location|Headers|Allow))?",
    senders=r"exchange",
    builders=r"uri|url|HttpRequest\.newBuilder",
    annotations=rf"(?=[A-Z]+\Z|\w+(?:Mapping|Exchange)\Z){VERB}(?:Mapping|Exchange)?|Request(?:Mapping|Line)|HTTP",
    declaring=r"\bretrofit2?\.http\b|@FeignClient\b|\bfeign\.|\bweb\.service\.annotation\b",
    declared_base=r"@(?:(?P<service>FeignClient)|RequestMapping|HttpExchange)\b",
    libraries=r"(?:Test)?RestTemplate|RestClient|Web(?:Test)?Client|(?:Ok)?HttpClient|HttpRequest|Request",
    base=r"\.(?:baseUrl|rootUri)\(|\b(?:Web|Rest)Client\.create\((?!\))",
    formatters=r"String\.format",
    wrappers=r"URI\.create|URI|URL|HttpUrl\.(?:parse|get)",
)
