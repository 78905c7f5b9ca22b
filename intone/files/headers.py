"""The headers that people give to each column, in English and Chinese."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from intone.errors import InputError

_FILE = "file filename filepath audio audiofile audiopath wav 文件 文件名 文件路径 音频 音频文件 音频路径"
_HEADERS = {
    "path": f"路径 {_FILE} 录音文件 录音路径 recording 录音",
    "recording": f"录音 录音编号 录音文件 recordingid clip item path 路径 {_FILE} sample 样本 id 编号",
    "text": "文本 passage transcript sentence prompt 文章 课文 原文 朗读文本 朗读内容 文字 内容",
    "emotion": "情绪 情感 情绪标签 情感标签 label class 标签 类别",
    "speaker": "说话人 speakerid reader 发音人 朗读者 说话者",
    "split": "划分 set subset partition 数据集 集合 数据划分",
    "expert": "专家 expertid rater judge annotator 评委 评分人 评分者 评分员 专家编号",
    "fluency": "流利度 fluencyscore fluencyrating 流畅度 流利度评分 流畅度评分 流利性 流畅性",
    "accuracy": "准确度 accuracyscore accuracyrating 准确率 准确性 准确度评分",
    "total": "总分 totalscore overall 总评 综合分",
    "round": "轮次 轮",
    "score": "rating 评分 分数 得分 打分",
    "mean": "average avg consensus 平均 平均分 平均值 均值 均分 共识分",
    "median": "中位数",
    "spread": "range 极差 分差",
    "sd": "stdev std 标准差",
    "gender": "sex 性别",
    "grade": "year 年级",
    "group": "class 班级 组别",
    "note": "notes comment comments remark remarks 备注 评语",
    "age": "年龄",
    "duration": "seconds length 时长 秒数",
    "date": "time 日期 时间",
    "language": "语言 lang 语种",
    "name": "姓名 fullname pupilname studentname 学生姓名 名字 pupil student 学生",
    "first_name": "名 givenname forename",
    "last_name": "姓 surname familyname",
    "number": "学号 studentnumber pupilnumber studentid pupilid studentno rollno no id 座号 编号 学籍号 序号",
}
ALIASES = {column: (column, *headers.split()) for column, headers in _HEADERS.items()}
"""Each column's headers. Of two that a table has, the earlier is taken: 学号 before 序号."""


def find_columns(header: Sequence[str], columns: Iterable[str]) -> dict[str, int]:
    """The position in `header` of each of `columns` that it holds."""
    keys = [_key(cell) for cell in header]
    found: dict[str, int] = {}
    for column in columns:
        for key in map(_key, ALIASES.get(column, (column,))):
            if key in keys and keys.index(key) not in found.values():
                found[column] = keys.index(key)
                break
    return found


def require_distinct(header: Sequence[str], line: int) -> None:
    seen = set()
    for cell in filter(None, header):
        if (key := unicodedata.normalize("NFKC", cell).casefold()) in seen:
            raise InputError(
                f"Line {line}: two columns are headed “{cell}”. Rename or remove one.",
                f"第 {line} 行：有两列的表头都是“{cell}”。请改名或删除其中一列。",
            )
        seen.add(key)


def _key(header: str) -> str:
    """A header without its case, spacing, punctuation or a closing note such as “(0-10)”."""
    plain = unicodedata.normalize("NFKC", header[:100]).casefold()
    return re.sub(r"[(\[].*|[\W_]", "", plain)
