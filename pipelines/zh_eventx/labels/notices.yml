# Model-written wordings, from which scripts/make_notices.py sets out announcements.
# Alternatives stand between bars. {field} is a value. A column is: share of tables, field, headings.
words:
  yes_no: 是|否|否|否|是（首发限售股）|是，高管锁定股|不适用
  purpose: 融资|补充流动资金|个人资金需求|偿还借款|生产经营|股权类投资|融资担保|补充质押|自身经营需要|置换前期质押|为上市公司融资提供担保|业务发展需要
  reason: 司法冻结|轮候冻结|合同纠纷|财产保全|司法再冻结|债务纠纷|担保纠纷|民间借贷纠纷
  post: 董事长|董事|副总经理|董事、总经理|监事|财务总监|董事会秘书|副董事长|职工监事|控股股东|持股5%以上股东|特定股东|一致行动人|5%以下股东|总工程师
  method: 集中竞价|集中竞价交易|大宗交易|竞价交易|协议转让|二级市场买入|集中竞价、大宗交易|证券交易所的集中交易
  share_kind: A股|无限售流通股|人民币普通股|首发前限售股|无限售条件股份|IPO前取得|高管锁定股
  done: 已完成|未完成|实施完毕|提前终止|是
  months: 36个月|24个月|三年|12个月|6个月
  open_end: 至办理解除质押登记手续之日|办理解除质押为止|质权人申请解除质押之日|—|/|至主债权清偿完毕|以解除登记日为准|无固定期限|9999-01-01
  total: 合计|合计|总计|小计|合 计|合计持有股份
  blank: "|-|--|—|/|——"

columns:
  holder: &holder [0.85, holder, 股东名称|股东名称|股东姓名|姓名|名称|股东|股东名称/姓名|持股人|持有人名称|信息披露义务人|证券持有人]
  index: &index [0.2, index, 序号|编号|笔次]
  control: &control [0.4, yes_no, 是否为控股股东|是否为控股股东或第一大股东及其一致行动人|是否为第一大股东及一致行动人|是否实际控制人]
  locked: &locked [0.4, yes_no, 是否为限售股|是否为限售股（如是，注明限售类型）|是否限售|股份是否为限售股及限售类型]
  of_own: &of_own [0.7, ratio, 占其所持股份比例|本次占其所持股份比例|占其持股比例|占所持股份的比例|占本人持股总数比例]
  of_all: &of_all [0.7, ratio, 占公司总股本比例|占总股本比例|占公司股份总数的比例|占总股本的比例|占目前总股本比例]
  pledgee: &pledgee [0.95, pledgee, 质权人|质权人|质权人名称|质权方|质押权人|融出方|质押机构|债权人|资金融出方|质押对象]
  holding: &holding [1, holding, 持股数量|持股总数|持有股份数量|持股数|所持股份数量|持有公司股份]
  share: &share [0.9, holding_ratio, 持股比例|持股比例|持股占比|持股数量占总股本比例]

kinds:
  pledge:
    type: EquityPledge
    roles: &pledge_roles {holder: Pledger, shares: PledgedShares, pledgee: Pledgee, start: StartDate, end: EndDate, released: ReleasedDate, holding: TotalHoldingShares, holding_ratio: TotalHoldingRatio, pledged: TotalPledgedShares}
    titles: 关于控股股东部分股份质押的公告|关于股东股份质押的公告|关于持股5%以上股东股份被质押的公告|关于实际控制人补充质押的公告|关于股东进行股票质押式回购交易的公告|关于股东办理股份质押登记的公告|关于股东部分股份质押展期的公告
    leads: 公司于{other_day}接到股东{who}的通知，获悉其所持有的部分股份办理了质押手续，具体事项如下：|近日，公司收到{who}函告，其将所持本公司股份进行了质押，情况如下：|{who}将其持有的公司股份{sum}股办理了质押，明细见下表：|本次股份质押基本情况|股东{who}的股份质押情况如下：|公司获悉{who}办理了股票质押式回购业务：|{who}本次质押情况
    columns:
      - *index
      - [0.85, holder, 股东名称|股东名称|股东姓名|出质人|出质人名称|质押人|出质股东|股东|姓名|融入方]
      - *control
      - [1, shares, 本次质押股数|本次质押数量|质押股数|质押数量|质押股份数量|本次质押股份数|补充质押股数|本次补充质押数量|出质股权数额|质押股份|股份数量|标的证券数量|新增质押股数]
      - *of_own
      - *of_all
      - *locked
      - [0.4, yes_no, 是否补充质押|是否为补充质押]
      - [0.95, start, 质押起始日|质押开始日期|起始日|质押开始日|质押日期|初始交易日|质押登记日|质押起始日期|开始日期|出质日期|登记日期|质押时间|初始交易日期|补充质押日]
      - [0.85, end, 质押到期日|质押到期日期|到期日|购回交易日|质押截止日|质押终止日|结束日期|约定购回日|质押结束日期|截止日期|到期时间]
      - [0.08, term, 质押期限|质押期间|起止日期]
      - *pledgee
      - [0.1, amount, 融资金额|担保金额|初始交易金额]
      - [0.6, purpose, 用途|质押用途|质押融资资金用途|资金用途|质押目的]
    totals: &pledge_totals
      - [1, holder, 股东名称|股东姓名|股东]
      - *holding
      - *share
      - [0.6, other_shares, 本次质押前质押股份数量|本次质押前累计质押数量|本次变动前质押股数]
      - [1, pledged, 本次质押后质押股份数量|本次质押后累计质押数量|累计质押数量|累计被质押数量|累计质押股数|剩余被质押股份数量|已质押股份总数]
      - *of_own
      - *of_all
      - [0.3, other_shares, 已质押股份限售和冻结数量|已质押股份情况已质押股份中限售股份数量|已质押股份中冻结股份数量]
      - [0.3, other_shares, 未质押股份限售和冻结数量|未质押股份情况未质押股份中限售股份数量]
    before_totals: 股东股份累计质押情况|截至公告披露日，上述股东及其一致行动人所持质押股份情况如下：|累计质押情况
    closings: 截至本公告日，{holder}持有公司股份{holding}股，占公司总股本的{holding_ratio}，累计质押{pledged}股。
    briefs: "{post}{holder}于{start}将其持有的公司{shares}股股份质押给{pledgee}。|{start}，{holder}将所持{shares}股质押给{pledgee}，质押期限至{end}。|公司{post}{holder}把{shares}股质押予{pledgee}，用于{purpose}，起始日为{start}，到期日为{end}。|{holder}近日质押了{shares}股，占其所持股份的{ratio}，质权人为{pledgee}。|{holder}与{pledgee}办理了股票质押式回购交易，质押{shares}股，初始交易日为{start}，购回交易日为{end}。|{holder}向{pledgee}补充质押{shares}股，已于{start}办妥登记。|{holder}将{shares}股无限售流通股质押给{pledgee}，期限自{start}至{end}。"
  release:
    type: EquityPledge
    roles: *pledge_roles
    titles: 关于控股股东部分股份解除质押的公告|关于股东股份解除质押的公告|关于股东股票质押提前购回的公告|关于股东股份解质的公告
    leads: 公司近日接到股东{who}的通知，获悉其所持部分股份已解除质押，具体如下：|本次解除质押基本情况|{who}将其质押的{sum}股办理了解除质押登记：|股东{who}股份解质情况
    columns:
      - *holder
      - *control
      - [1, shares, 本次解除质押股份数量|解除质押股数|本次解质股份|解押股数|本次解除质押数量|解质数量|购回股数]
      - *of_own
      - *of_all
      - [0.7, start, 起始日|质押起始日|质押开始日期|原质押日期|初始交易日]
      - [1, released, 解除日期|质押解除日期|解质时间|解除质押日期|解押日|实际购回日|解除日]
      - [0.7, pledgee, 质权人|原质权人|质权人名称|质权方]
    totals: *pledge_totals
    before_totals: 股东股份累计质押情况|本次解除质押后，股东所持股份的质押情况如下：
    closings: 本次解除质押后，{holder}持有公司股份{holding}股，占总股本的{holding_ratio}，剩余质押{pledged}股。
    briefs: "{holder}于{released}解除了质押给{pledgee}的{shares}股。|{post}{holder}所持{shares}股已于{released}解除质押。|{released}，{holder}将原质押给{pledgee}的{shares}股办理了解除质押手续。|{holder}于{start}质押给{pledgee}的{shares}股，已于{released}提前购回。"
  freeze:
    type: EquityFreeze
    roles: &freeze_roles {holder: EquityHolder, shares: FrozeShares, court: LegalInstitution, start: StartDate, end: EndDate, released: UnfrozeDate, holding: TotalHoldingShares, holding_ratio: TotalHoldingRatio}
    titles: 关于控股股东股份被司法冻结的公告|关于股东所持股份被冻结的公告|关于股东股份新增轮候冻结的公告|关于持股5%以上股东部分股份被司法标记及冻结的公告
    leads: 公司通过登记结算系统查询，获悉{who}所持股份被冻结，具体如下：|本次股份被冻结基本情况|公司于{other_day}获悉{who}持有的{sum}股被轮候冻结：|股东{who}股份被司法冻结的情况
    columns:
      - *index
      - *holder
      - *control
      - [1, shares, 本次冻结股份数量|冻结股数|冻结股份数量|本次被冻结数量|司法冻结数量|轮候冻结数量|本次涉及股份数量|本次轮候冻结股数|被冻结股份]
      - *of_own
      - *of_all
      - *locked
      - [0.95, start, 起始日|冻结起始日|冻结开始日期|冻结日期|委托日期|司法冻结日期|轮候起始日]
      - [0.7, end, 到期日|冻结到期日|冻结终止日|冻结截止日期|届满日]
      - [0.25, months, 轮候期限|冻结期限]
      - [0.95, court, 冻结申请人|司法冻结执行人|执行人名称|轮候机关|冻结机关|执行法院|司法机关|冻结法院|执行单位]
      - [0.6, reason, 原因|冻结原因|冻结类型]
    totals: &freeze_totals
      - [1, holder, 股东名称|股东姓名]
      - *holding
      - *share
      - [1, other_shares, 累计被冻结数量|累计冻结股数|累计被司法冻结股份数量|剩余被冻结股份数量]
      - [0.5, other_shares, 累计被标记数量|累计被轮候冻结数量]
      - *of_own
      - *of_all
    before_totals: 股东股份累计被冻结情况|截至本公告日，该股东所持股份累计被冻结的情况如下：
    closings: 截至公告日，{holder}持有公司股份{holding}股，占公司总股本的{holding_ratio}，累计被冻结{other_shares}股。
    briefs: "{post}{holder}持有的{shares}股被{court}司法冻结，冻结期限自{start}至{end}。|{start}，{court}冻结了{holder}所持公司股份{shares}股。|因{reason}，{holder}的{shares}股于{start}被{court}轮候冻结。"
  unfreeze:
    type: EquityFreeze
    roles: *freeze_roles
    titles: 关于股东股份解除冻结的公告|关于控股股东部分股份解除司法冻结的公告
    leads: 公司获悉{who}所持股份已解除冻结，具体如下：|本次解除冻结基本情况
    columns:
      - *holder
      - [1, shares, 本次解除冻结股份数量|解冻股数|解除冻结数量|本次解冻股份]
      - *of_own
      - *of_all
      - [0.6, start, 起始日|冻结起始日|原冻结日期]
      - [1, released, 解除日期|解冻日期|解除冻结日|解冻时间]
      - [0.8, court, 司法冻结执行人|冻结机关|执行法院]
    totals: *freeze_totals
    before_totals: 股东股份累计被冻结情况
    closings: 本次解冻后，{holder}持有公司股份{holding}股，占公司总股本的{holding_ratio}。
    briefs: "{holder}被{court}冻结的{shares}股已于{released}解除冻结。|{released}，{post}{holder}所持{shares}股解除了司法冻结。"
  # Each 减 is also written as 增, for purchases.
  trade:
    type: EquityUnderweight
    roles: {holder: EquityHolder, shares: TradedShares, price: AveragePrice, start: StartDate, end: EndDate, after: LaterHoldingShares}
    titles: 关于股东减持股份的公告|股东减持股份结果公告|关于股东减持计划实施进展的公告|关于董事、高级管理人员减持公司股份的公告|关于持股5%以上股东减持比例达到1%的公告|关于股东减持计划期限届满的公告|关于股东权益变动的提示性公告
    leads: 公司于{other_day}收到{who}出具的告知函，现将其减持情况公告如下：|股东减持股份情况|{who}通过交易所系统累计减持公司股份{sum}股，具体如下：|减持计划的实施结果|公司于{other_day}披露了减持计划，{who}拟减持不超过{other_shares}股。截至目前的实施情况如下：|{who}本次减持的具体情况：
    columns:
      - *index
      - [0.85, holder, 股东名称|股东名称|姓名|股东姓名|减持主体|减持人|名称|变动人|信息披露义务人]
      - [0.3, post, 职务|股东身份|任职情况|与公司关系]
      - [0.7, method, 减持方式|交易方式|变动方式]
      - [0.15, share_kind, 股份种类|股份来源|股份性质]
      - [0.55, term, 减持期间|减持时间|交易期间|变动期间|实施期间|权益变动时间|减持日期]
      - [0.55, day, 减持日期|交易日期|减持时间|变动日期|成交日期|减持期间]
      - [0.9, start, 减持起始日|起始日期|开始时间|首次减持日]
      - [1, end, 减持截止日|结束日期|完成日期|减持完成日|截止时间]
      - [0.15, other_shares, 减持前持股数|本次变动前持股数量|计划减持数量]
      - [0.75, price, 减持均价|成交均价|平均价格|交易均价|均价|减持价格|成交价格|平均成交价]
      - [0.25, price_range, 减持价格区间|价格区间|成交价格区间]
      - [1, shares, 减持股数|减持数量|本次减持数量|成交数量|变动股数|减持股份数量|交易股数|已减持股数|变动数量|股数]
      - [0.7, ratio, 减持比例|占总股本比例|减持股数占公司总股本比例|变动比例]
      - [0.3, amount, 减持总金额|成交金额|减持金额|交易金额]
      - [0.15, done, 减持完成情况|是否完成]
      - [0.3, after, 当前持股数量|减持后持股数|本次变动后持股数量|剩余持股数量|目前持股数]
      - [0.15, ratio, 当前持股比例|变动后持股比例]
    totals:
      - [1, holder, 股东名称|姓名]
      - [0.5, share_kind, 股份性质|股份类别]
      - [1, other_shares, 本次减持前持有股份股数|减持前持股数量|本次变动前持有股数|变动前股数]
      - [0.9, ratio, 本次减持前持有股份占总股本比例|占总股本比例|减持前持股比例]
      - [1, after, 本次减持后持有股份股数|减持后持股数量|本次变动后持有股数|变动后股数]
      - [0.9, ratio, 本次减持后持有股份占总股本比例|占总股本比例|减持后持股比例]
    before_totals: 股东本次减持前后持股情况|本次变动前后，股东拥有权益的股份情况
    closings: 本次减持后，{holder}持有公司股份{after}股，占公司总股本的{ratio}。
    briefs: "{post}{holder}于{day}通过{method}减持公司股份{shares}股，均价{price}元/股。|{holder}于{start}至{end}累计减持{shares}股，占总股本的{ratio}。|{holder}在{start}至{short_end}期间减持了{shares}股。|{day}，{holder}以{method}方式减持{shares}股，减持后持有{after}股。|公司收到{post}{holder}的告知函，其于{day}减持本公司股份{shares}股，成交均价为{price}元。|股东{holder}于{start}至{short_end}减持公司股份{shares}股，均价为{price}元/股。"
  buyback:
    type: EquityRepurchase
    roles: {company: CompanyName, shares: RepurchasedShares, high: HighestTradingPrice, low: LowestTradingPrice, amount: RepurchaseAmount, day: ClosingDate}
    titles: 关于回购公司股份的进展公告|关于股份回购实施结果暨股份变动的公告|关于以集中竞价交易方式回购股份进展情况的公告|关于回购股份比例达到2%的公告
    leads: 公司回购股份的情况如下：|回购进展
    columns:
      - *index
      - [1, day, 回购日期|截止日期|交易日期|回购截止日]
      - [0.3, method, 回购方式]
      - [1, shares, 回购数量|回购股数|回购股份数量|成交数量]
      - *of_all
      - [0.9, high, 最高成交价|最高价|回购最高价]
      - [0.9, low, 最低成交价|最低价|回购最低价]
      - [0.9, amount, 成交金额|支付总金额|回购金额|已支付的资金总额]

# Tables that hold no record, with the line above each.
others:
  - leads: 减持主体减持前基本情况|股东的基本情况|增持主体的基本情况|前十名股东持股情况
    columns: [*index, *holder, [0.6, post, 股东身份|股东性质|职务], [1, other_shares, 持股数量|持股总数|期末持股数量], [1, ratio, 持股比例], [0.4, share_kind, 当前持股股份来源|股份性质], [0.2, other_shares, 质押或冻结数量|持有有限售条件股份数量]]
  - leads: 减持计划的主要内容|本次拟减持的具体安排|本次增持计划的主要内容
    columns: [*holder, [1, other_shares, 计划减持数量|拟减持股份数量上限|拟增持数量|计划减持不超过], [0.8, ratio, 计划减持比例|拟减持比例], [0.7, method, 减持方式|拟增持方式], [0.7, other_term, 竞价交易减持期间|拟减持期间|计划实施期间], [0.4, purpose, 拟减持原因]]
  - leads: 股份变动情况|本次回购前后的股本结构如下：
    columns: [[1, share_kind, 股份类别|股份性质], [1, other_shares, 回购前股份数量|本次变动前数量], [1, ratio, 回购前比例], [1, other_shares, 回购完成后股份数量|注销后股份数量], [1, ratio, 回购后比例]]
  - leads: 最近一年的主要财务数据：|担保情况如下：|涉诉案件的基本情况|本次交易的明细如下：
    columns: [*index, [1, holder, 公司名称|被担保方|原告|供应商|被告], [0.5, pledgee, 债权人|贷款银行], [0.4, court, 受理法院|审理机构], [1, amount, 营业收入|担保金额|涉案金额|合同金额|净利润], [0.6, other_day, 起始日|立案日期|签订日期], [0.4, ratio, 同比增减|占净资产比例]]

# Buy-backs as they are written today. The sentences of `running` and `month` each tell a record.
buybacks:
  plan: 公司于{other_day}召开董事会，审议通过了回购股份方案，同意以集中竞价交易方式回购股份，回购资金总额不低于人民币{other_amount}（含）且不超过人民币{other_amount}（含），回购价格不超过{other_price}元/股（含）。|本次回购的资金总额为{other_amount}至{other_amount}，价格上限为{other_price}元/股，预计可回购{other_shares}股，期限为{other_day}至{other_day}。|因实施权益分派，自{other_day}起，回购价格上限由{other_price}元/股调整为{other_price}元/股。|公司于{other_day}首次实施回购，详见{other_day}披露的公告。|公司首次回购股份事实发生之日（{other_day}）前五个交易日的累计成交量为{other_shares}股，每五个交易日回购的数量未超过其25%（即{other_shares}股）。
  month: "{year_month}，公司通过集中竞价交易方式回购股份{shares}股，占公司总股本的比例为{ratio}，购买的最高价为{high}元/股、最低价为{low}元/股，支付的金额为{amount}（不含交易费用）。|{year_month}，公司回购A股股份{shares}股，最高成交价{high}元/股，最低成交价{low}元/股，成交金额为人民币{amount}。|{first_day}，公司首次通过回购专用证券账户实施回购，首次回购股份数量为{shares}股，占总股本的{ratio}，最高成交价为{high}元/股，最低成交价为{low}元/股，支付总金额为{amount}。"
  running: 截至{day}，公司已累计回购股份{shares}股，占公司总股本的比例为{ratio}，购买的最高价为{high}元/股、最低价为{low}元/股，已支付的总金额为{amount}（不含交易费用）。|截至{day}，公司通过回购专用证券账户累计回购A股股份数量为{shares}股，约占总股本的{ratio}，最高成交价为人民币{high}元/股，最低成交价为人民币{low}元/股，成交总金额为人民币{amount}。|{day}，公司完成回购，已实际回购公司股份{shares}股，占公司总股本的{ratio}，回购最高价格{high}元/股，回购最低价格{low}元/股，回购均价{other_price}元/股，使用资金总额{amount}。|本次回购的实施区间为{other_day}至{day}，累计回购{shares}股，成交价格区间为{low}元/股至{high}元/股，支付资金总额为{amount}（含交易费用）。|截至{day}收盘，公司累计回购了{shares}股，占已发行股份的{ratio}，最低成交价{low}元/股，最高成交价{high}元/股，合计使用资金{amount}。
  summary: "回购方案首次披露日\t{other_day}\n回购方案实施期限\t{other_day}~{other_day}\n预计回购金额\t{other_amount}~{other_amount}\n回购价格上限\t{other_price}元/股\n回购用途\t用于员工持股计划或股权激励\n累计已回购股数\t{shares}股\n累计已回购股数占总股本比例\t{ratio}\n累计已回购金额\t{amount}\n实际回购价格区间\t{low}元/股~{high}元/股"
  after: 本次回购的{shares}股存放于公司回购专用证券账户。|本次回购符合既定的回购方案。|公司总股本为{other_shares}股，本次回购不会导致控制权变化。|公司本次累计回购的股份数为{other_shares}股，全部存放于回购专用证券账户，存放期间不享有表决权。|本次总计回购股份{other_shares}股，拟用于{purpose}，三年内未使用的部分将依法注销。|回购期间，公司每五个交易日回购股份数量的最大值为{other_shares}股（{other_day}至{other_day}），未超过首次回购之日前五个交易日累计成交量的25%。|公司五个交易日内最多回购{other_shares}股，低于{other_shares}股的上限。|公司于{other_day}回购时操作有误，已回购股份中的{other_shares}股在集合竞价时段成交，成交价{other_price}元/股。|经申请，公司将于{other_day}注销所回购的{other_shares}股，总股本由{other_shares}股变更为{other_shares}股。|{other_day}，回购专用账户中的{other_shares}股已过户至员工持股计划，过户价格为{other_price}元/股。|按回购金额上限{other_amount}和价格上限{other_price}元/股测算，预计回购股份约{other_shares}股，约占总股本的{other_ratio}。|公司分别于{other_day}、{other_day}披露了回购股份比例达到1%和2%的进展公告。|回购期间，董事和高级管理人员因股权激励获授限制性股票{other_shares}股，此外没有买卖公司股票。|本次回购完成后，有限售条件股份增加{other_shares}股，无限售条件股份相应减少{other_shares}股。|公司于{other_day}首次回购股份{other_shares}股，详见当日的公告。

quiet_titles: 关于涉及诉讼的公告|关于诉讼进展的公告|关于收到民事判决书的公告|关于签订重大合同的公告|关于项目中标的公告|关于为子公司提供担保的公告|关于对外投资的公告|关于收购股权的公告|关于部分银行账户被冻结的公告|关于股东减持计划的预披露公告|关于回购股份方案的公告
