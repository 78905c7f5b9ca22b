"""What the dictionaries leave out about Mandarin readings. Each entry is characters, then pinyin."""

import re


def _entries(table: str) -> dict[str, list[str]]:
    return {written: said.split("/") for written, said in re.findall(r"([^\sa-z]+)(\S+)", table)}


# Readings that belong to a few dictionary words, and so are not accepted for the character elsewhere.
BOUND = _entries("""
    的di1/di2/di4 大dai4 说shui4 会kuai4 给ji3 个ge3 上shang3 万mo4 南na1 无mo2 红gong1 叶xie2 可ke4
    那na1/nuo2 和hu2 打da2 他tuo2 提di1 能nai4 合ge3 读dou4 许hu3 食si4/yi4 体ti1 头tou5 家jia5/jie5
    孩hai1 别bie4 并bing1 身yuan1 见xian4 句gou1 么yao1 哪ne2/na5 吗ma2/ma3 呢ni2 排pai3 通tong4 同tong4
    吃ji2 是ti2 化hua1 作zuo1 其ji1 期ji1 方pang2 多duo2 跑pao2 肖xiao2 信shen1 术zhu2 王wang4 雨yu4 语yu4
    衣yi4 派pa1 伯bai3 卡qia1 六lu4 陆liu4 单chan2 参cen1/shen1 差ci1 模mu2 便pian2 省xing3 识zhi4 属zhu3
    约yao1 校jiao4 弄long4 亲qing4 员yun2/yun4 土du4 色shai3 什shi2 区ou1 过guo1 正zheng1 太ta1 有you4
    还xuan2 巷hang4 熨yu4
""")

# Accepted besides the dictionary's reading: colloquial forms, and readings taught for classical verse.
ALSO = _entries("""
    谁shei2/shui2 熟shu2/shou2 血xue4/xie3/xue3 这zhe4/zhei4 那na4/nei4 哪na3/nei3
    嗯en4/en2/en3/en5 斜xie2/xia2 啊a5/ya5/wa5/na5/a1/a2/a3/a4 哦o4/o2/o5 呀ya5/ya1 啦la5/la1
    哇wa5/wa1 哟yo5/yo1 喂wei4/wei2 剥bo1/bao1 薄bao2/bo2
""")
ALSO_ALONE = _entries("""
    著zhe5/zhao2/zhuo2 骑ji4 胜sheng1 思si4 衰cui1 和han4 地de5 得de5/dei3 似si4/shi4 甚shen2 哪na5
    妳ni3
""")

# The Taiwan standard, where it differs: for a character anywhere, then for whole words.
TAIWAN = _entries("""
    期qi2 质zhi2 企qi4 危wei2 微wei2 薇wei2 研yan2 究jiu4 息xi2 惜xi2 昔xi2 夕xi4 熄xi2 锡xi2 击ji2 迹ji1
    绩ji1 寂ji2 突tu2 帆fan2 播bo4 拥yong3 识shi4 液yi4 暂zhan4 携xi1 蜗gua1 崖yai2 括gua1 亚ya3
    穴xue4 悄qiao3 伪wei4 储chu2 综zong4 署shu4 筑zhu2 叔shu2 淑shu2 菌jun4 档dang3 蹈dao4 讽feng4
    涛tao2 鲸jing1 俄e4 堤ti2 烁shuo4 艘sao1 壳ke2 跌die2 矽xi4 酵xiao4 曝pu4 癌yan2 紊wen4 扰rao3
    颈jing3 蕴yun4 茜qian4 夹jia2 拈nian2 萎wei1 框kuang1 驯xun2 辱ru4 椰ye2 掷zhi2 拙zhuo2 缉qi4 诊zhen3
    哮xiao1 橙chen2
""")
TAIWAN_WORDS = _entries("""
    什么shen3,me5
    垃圾le4,se4 法国fa4,guo2 头发tou2,fa3 理发li3,fa3 白发bai2,fa3 成绩cheng2,ji1 角色jiao3,se4
    主角zhu3,jiao3 说服shui4,fu2 包括bao1,gua1 尽快jin4,kuai4 尽量jin4,liang4 质量zhi2,liang4
    从容cong1,rong2 口吃kou3,ji2
""")

# Words whose characters often meet by chance, or that have a second reading with another meaning.
AMBIGUOUS = re.compile(
    "一行|两行|行行|万重|千重|一重|重重|朝阳|朝日|都会|都市|还有|还书|还给|还好|还要|归还|好学|好事|好看|好吃|好玩|好战|好客|"
    "长得|长长|长出|长发|长毛|长高|长叶|长子|长相|长虫|生长|见长|得了|得到|不得|不了|了了|地道|地方|大意|大都|大夫|大王|"
    "种地|种花|种菜|种子|种种|种田|种树|只有|只是|只要|只身|一只|为人|为主|为了|为此|为何|为难|为的|为有|以为|作为|因为|"
    "空地|空白|空心|空出|空当|倒是|倒车|倒数|倒下|背着|背带|背包|背上|转动|转向|转过|转身|转转|当年|当时|当天|当日|当晚|"
    "同行|出行|一曲|干事|干的|干了|不干|少将|中的|中意|看中|看着|看好|看家|调配|调节|分子|分量|结实|结果|难处|朝着|"
    "教学|教会|教书|数数|数落|数一|重点|重排|重读|重装|重犯|重生|好处|便宜|人参|参与|落下|落后|散落|散开|着手|着地|着火|"
    "会计|应用|的话|的确|的士|子弹|弹子|挑起|扇子|传记|没入|假发|上调|下调|藏书|藏身|相好|尽是|吐血|累累|乐土|之处|到处|落得|少小|草长"
)

# A character's likeliest reading in a context. "_" stands for the character.
CONTEXTS = [
    (re.compile(before + "$"), character, re.compile(after), said)
    for context, character, said in [
        ("(?:[一两二三四五六七八九十几每这那0-9])_(?![人动为走])", "行", "hang2"),
        ("(?:[一两二三四五六七八九十百千万几每这那哪0-9])_(?![是有要能])", "只", "zhi1"),
        ("(?:[千万九几两双]|[0-9])_(?![要量视点大])", "重", "chong2"),
        ("_(?:[得出着满了在成]|莺飞|大[了后的])", "长", "zhang3"),
        ("(?:[很真好太不最多更较又么巴]|长)_(?![得出着满在成大])", "长", "chang2"),
        ("(?:[我你他她们就还也总都可]|必须)_(?![到了出知以意分奖])", "得", "dei3"),
        ("(?:[一二两三四五六七八九十]日|[人未不复])_(?![是有要在没能会])\\W", "还", "huan2"),
        ("_[给书钱债清]", "还", "huan2"),
        ("_[辞露霞夕晖]", "朝", "zhao1"),
        ("草低_", "见", "xian4"),
        ("不亦_乎", "说", "yue4"),
        ("_[一了不着星数]", "数", "shu3"),
        ("数[一了]?_", "数", "shu3"),
        ("_的", "似", "shi4"),
        ("_(?!的)", "似", "si4"),
        ("[\\W在满一天大块片土草田]_[上下里面\\W]", "地", "di4"),
        ("_[了着下在树花菜地田]", "种", "zhong4"),
        ("_[^，。；！？]{0,8}[而]", "为", "wei4"),
        ("[称名改变分成作列选评视誉认封升转定译归均皆多即则亦约型称现原初要]_", "为", "wei2"),
    ]
    for before, after in [context.split("_")]
]

# At the edge of a dictionary word these may yet be particles: 高兴地, 跑得, 好了.
PARTICLES = _entries("的de5 地de5 得de5 了le5 着zhe5")
BEYOND_DOUBT = re.compile("目的|了解|着急|得意|获得|地球|土地")

# Often neutral after another syllable, whatever the dictionary says.
LIGHT = frozenset("上下里边面头子来去过个起们家么儿是得出进回开住到在气人生")

# Where 儿 is a syllable of its own.
FULL_ER = re.compile("儿[子童女歌科孙媳戏时郎化]|[女婴幼孤健男少胎宠患育妻孙侄弃乳]儿")

# The r of erhua takes the place of a final's ending.
ERHUA_FINALS = {
    final: merged
    for merged, finals in {
        "a": "ai an ang",
        "e": "ei en eng",
        "i": "in ing",
        "ia": "ian iang",
        "ua": "uai uan uang",
        "uo": "uei uen ueng",
        "u": "ong",
        "v": "vn iong",
        "ve": "van",
    }.items()
    for final in finals.split()
}
